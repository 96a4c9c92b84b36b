import pg from "pg";
import { connectPostgres } from "../../../adapters/kernel/postgres/postgres.ts";
import { systemClock } from "../../../adapters/kernel/system-clock.ts";
import { KERNEL_PROJECTIONS } from "../../../projections/kernel/schema.ts";
import { statement } from "../../../projections/kernel/sql.ts";
import { OWNER } from "../../../services/kernel/identities.ts";
import { ReadModels } from "../../../services/kernel/read-models/read-models.ts";
import { MemoryLog } from "../../doubles/memory-log.ts";
import { Gate } from "../../simulation/jobs.ts";
import { bareHost } from "../../support/bare-host.ts";
import { fastClock } from "../../support/fast-clock.ts";
import { DATABASES, install } from "../../support/installation.ts";
import { afterwards, gate, range, until } from "../../support/scratch.ts";

const isBatch = (statements) => statements[0].text.includes("set position");

async function cluster() {
  const url = (await install({ database: "PostgreSQL" })).store.postgresUrl;
  const log = new MemoryLog();
  async function connect(options = {}) {
    const client = new pg.Client({ connectionString: url, ...options }).on("error", () => {});
    await client.connect();
    afterwards(() => client.end());
    return client;
  }
  const admin = await connect();

  function open({ version = 1, clock = systemClock } = {}) {
    const warn = () => {};
    const host = bareHost({ log, clock, warn, isSoleHost: false }, { types: [Gate], runJobs: false });
    const real = connectPostgres(url, warn);
    const self = { batches: 0, commit: real.transaction, heard: [] };
    const transaction = (statements) =>
      isBatch(statements) ? self.commit(statements).then(() => self.batches++) : real.transaction(statements);
    const parts = {
      id: host.id,
      kinds: host.kinds,
      projections: KERNEL_PROJECTIONS,
      version,
      log,
      clock,
      warn,
      database: { ...real, transaction },
    };
    const readModels = new ReadModels({ ...parts, beforeProjecting: async () => {} }, host.streams);
    readModels.changes$.subscribe((changes) => {
      if (changes !== "unknown") self.heard.push(...changes.map(({ path, body }) => `${path} ${body?.nodeType}`));
    });
    afterwards(() =>
      readModels
        .close()
        .then(real.close)
        .then(() => host.close()),
    );
    const counting = statement("select count(*)::int from heddle.nodes where node_type = 'Gate'");
    return Object.assign(self, {
      readModels,
      reset: real.reset,
      /** Holds its batches back until `allowed` is opened. */
      holdBatches() {
        const [begun, allowed, { commit }] = [gate(), gate(), self];
        afterwards(allowed.open);
        self.commit = (statements) => {
          begun.open();
          return allowed.opened.then(() => commit(statements));
        };
        return { begun, allowed };
      },
      create: (id) => host.meshFor(OWNER).node(Gate, `default/${id}`).create({ marks: {} }),
      count: () => readModels.query(async (sql) => (await sql.query(counting))[0].count),
    });
  }
  const generations = async () => (await admin.query("select from pg_tables where tablename = 'nodes'")).rowCount;
  return { open, connect, admin, generations };
}

(DATABASES.includes("PostgreSQL") ? describe : describe.skip)("hosts that share PostgreSQL", () => {
  test("one host projects, the others see their own writes and every change, and another takes over when it stops", async () => {
    const { open } = await cluster();
    const [runner, other] = [open(), open()];
    await runner.create("first");
    await runner.count();
    for (const n of range(10)) {
      await other.create(n);
      expect(await other.count()).toBe(n + 2);
    }
    await runner.create("last");
    await until(() => other.heard.includes("default/last Gate"));
    expect(other.batches).toBe(0);

    await runner.readModels.close();
    await other.create("alone");
    expect([await other.count(), other.batches]).toEqual([13, 1]);
  });

  test("a runner that freezes inside a transaction is disconnected, and its later writes are refused", async () => {
    const { open, connect } = await cluster();
    const [runner, other] = [open(), open()];
    await runner.create("first");
    await runner.count().then(other.count);
    const [frozen, thawed, outcomes] = [gate(), gate(), []];
    const { commit } = runner;
    runner.commit = async (statements) => {
      const session = await connect({ application_name: "heddle" });
      for (const { text, values } of [{ text: "begin" }, ...statements]) await session.query(text, values);
      frozen.open();
      await thawed.opened;
      outcomes.push(...(await Promise.allSettled([session.query("commit"), commit(statements)])));
      throw outcomes[1].reason;
    };
    await other.create("second");
    await frozen.opened;
    expect(await other.count()).toBe(2);
    thawed.open();
    await runner.create("third");
    expect(await runner.count()).toBe(3);
    expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  });

  test("they recover automatically when every connection is cut", async () => {
    const { open, admin } = await cluster();
    const hosts = [open(), open()];
    await Promise.all(hosts.map(({ count }) => count()));
    await admin.query(`select pg_terminate_backend(pid, 5000) from pg_stat_activity
      where datname = current_database() and pid <> pg_backend_pid()`);
    await hosts[0].create("during");
    await until(
      async () =>
        (await admin.query("select from pg_stat_activity where query like 'listen%' and datname = current_database()"))
          .rowCount === 2,
    );
    await hosts[0].create("after");
    await until(() => hosts.every(({ heard }) => heard.includes("default/after Gate")));
  });

  test("they serve from the old tables during a rebuild, which drops those tables afterwards", async () => {
    const { open, generations } = await cluster();
    const [serving, rebuilding] = [open(), open()];
    await serving.create("first");
    await serving.count();
    const { begun, allowed } = rebuilding.holdBatches();
    const rebuilt = rebuilding.readModels.rebuild();
    await begun.opened;
    await rebuilding.create("second");
    expect([await rebuilding.count(), await generations()]).toEqual([2, 2]);
    allowed.open();
    await rebuilt;
    await serving.create("third");
    expect([await serving.count(), await generations()]).toEqual([3, 1]);
  });

  test("after a reset, a host does not mistake the new, empty tables for its old ones", async () => {
    const { open } = await cluster();
    const [serving, mending] = [open(), open()];
    await serving.create("first");
    await serving.count();
    const { begun, allowed } = mending.holdBatches();
    await mending.reset();
    const mended = mending.count();
    await begun.opened;
    await until(async () => (await serving.count()) === 1);
    allowed.open();
    expect(await mended).toBe(1);
  });

  test("a purge waits until a generation that is in use has caught up", async () => {
    const { open, admin } = await cluster();
    const [old, young] = [1, 2].map((version) => open({ version, clock: fastClock(20) }));
    await Promise.all([old.count(), young.count()]);
    const { begun, allowed } = old.holdBatches();
    await young.create("erasure");
    await begun.opened;
    let isPurged = false;
    const purged = young.readModels.purge().then(() => (isPurged = true));
    const heartbeats = async () => (await admin.query("select min(beats) from heddle_catalog.generations")).rows[0].min;
    const before = await heartbeats();
    await until(async () => (await heartbeats()) > before + 3);
    expect(isPurged).toBe(false);
    allowed.open();
    await purged;
  });

  test("two versions serve side by side, and a purge waits until the tables of a stopped version are dropped", async () => {
    const { open, generations } = await cluster();
    const [old, young] = [1, 2].map((version) => open({ version, clock: fastClock(15) }));
    for (const [n, host] of [old, young, old, young].entries()) {
      await host.create(n);
      expect(await host.count()).toBe(n + 1);
    }
    await young.readModels.purge();
    expect(await generations()).toBe(2);
    await old.readModels.close();
    await young.readModels.purge();
    expect([await young.count(), await generations()]).toEqual([4, 1]);
  });
});
