import { CommandHandler, isExpectedVersionConflictError } from "@event-driven-io/emmett";
import { getPostgreSQLEventStore } from "@event-driven-io/emmett-postgresql";
import pg from "pg";
import { envNumber, pgUrl, updates } from "../workloads.mjs";

const pool = new pg.Pool({ connectionString: pgUrl, max: envNumber("POOL", 10) });
const store = getPostgreSQLEventStore(pgUrl, { connectionOptions: { pool } });
await store.schema.migrate();

const counter = { initialState: () => ({ count: 0 }), evolve: (_, event) => ({ count: event.data.count }) };
const decide = (state) => ({ type: "Counted", data: { count: state.count + 1 } });
const handle = CommandHandler({
  ...counter,
  retry: {
    onVersionConflict: {
      retries: 1000,
      minTimeout: envNumber("BACKOFF_MS", 100),
      maxTimeout: 1000,
      factor: 1.5,
      randomize: true,
      shouldRetryError: isExpectedVersionConflictError,
    },
  },
});

await updates({
  create: (stream) => store.appendToStream(stream, [{ type: "Counted", data: { count: 0 } }]),
  increment: (stream) => handle(store, stream, decide),
  count: async (stream) => (await store.aggregateStream(stream, counter)).state.count,
  before: () => pool.query("vacuum analyze"),
});
process.exit(0);
