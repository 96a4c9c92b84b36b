import { buildEmptyDatabase } from "../dist/adapters/kernel/postgres/empty-database.js";

await buildEmptyDatabase();
