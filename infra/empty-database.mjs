import { buildEmptyDatabase } from "../dist/adapters/postgres/empty-database.js";

await buildEmptyDatabase();
