import { rmSync } from "node:fs";
import { join } from "node:path";
import {
  defineAggregate,
  defineJob,
  defineModule,
  defineNodeType,
  defineProjection,
  sql,
  z,
} from "../../../adapters/sdk/index.ts";
import { givenProjection } from "../../../adapters/sdk/testing.ts";
import { served } from "../../http/support.ts";
import { DATABASES, install } from "../../support/installation.ts";
import { range } from "../../support/scratch.ts";

const [database] = DATABASES;
const row = z.record(z.string(), z.any());
const Claim = defineNodeType("Claim", z.object({ cents: z.number(), tag: z.string().default("") }));

const amount = z.object({ cents: z.int() });
const Account = defineAggregate({
  name: "Account",
  commands: { Deposit: amount },
  events: { Deposited: amount },
  initial: { cents: 0 },
  decide: (_, { cents }) => [{ type: "Deposited", cents }],
  evolve: (account, { cents }) => ({ cents: account.cents + cents }),
});

/** `sums` would count an event twice if it were applied twice. */
const claimsOf = ({ name = "claims", version = 1, onEvent = (_) => {} } = {}) =>
  defineProjection(name, {
    version,
    tables: {
      claims: { columns: { cents: "integer", tag: "text" }, indexes: [["tag"]] },
      sums: { columns: { cents: "integer" }, per: "partition" },
    },
  })
    .on(Claim, (event, { claims, sums }) => {
      onEvent(event);
      const { state, before } = event;
      return [
        state ? claims.put(state) : claims.remove(),
        sums.add({ cents: (state?.cents ?? 0) - (before?.cents ?? 0) }),
      ];
    })
    .query("total", { row, sql: () => sql`select count(*), sum(cents) from claims` })
    .query("sums", { row, sql: () => sql`select * from sums order by path` })
    .query("tagged", {
      input: z.object({ tag: z.any() }),
      row,
      sql: ({ tag }) => sql`select path from claims where tag = ${tag} order by path`,
    })
    .query("numeric", { row, sql: () => sql`select path from claims where tag::int > 0 order by path` })
    .query("misspelt", { row, sql: () => sql`select * from clams` });

const claims = claimsOf();

async function withUsers(mesh) {
  for (const user of ["ana", "ben"]) await mesh.access.createUser(user);
  return mesh;
}

const file = (mesh, path: string, cents: number, tag = "") =>
  mesh.as(path.split("/")[0]).node(Claim, path).create({ cents, tag });
const ask = (mesh, user: string, query: string, input?: object) =>
  mesh.as(user).projections.query("claims", query, input);

test("sums, counts, shared rows and errors depend only on what the caller may read now", async () => {
  const mesh = await withUsers(await (await install({ database })).open({ projections: [claims] }));
  const { access } = mesh.as("ana");
  await file(mesh, "ana/open", 1, "1");
  await file(mesh, "ana/secret", 20, "xylophone");
  await file(mesh, "ben/own", 300, "2");
  const seenBy = async (user) => [await ask(mesh, user, "total"), await ask(mesh, user, "sums")].flat();
  const [ofAna, ofBen] = [
    { path: "ana", cents: 21 },
    { path: "ben", cents: 300 },
  ];
  expect(await seenBy("ana")).toEqual([{ count: 2, sum: 21 }, ofAna]);
  expect(await seenBy("owner")).toEqual([{ count: 0, sum: null }]);
  await access.grant("ana", "ben", "Viewer");
  expect(await seenBy("ben")).toEqual([{ count: 3, sum: 321 }, ofAna, ofBen]);
  await access.deny("ana/secret", "ben", "Viewer");
  expect(await seenBy("ben")).toEqual([{ count: 2, sum: 301 }, ofBen]);

  await expect(ask(mesh, "ana", "numeric")).rejects.toMatchObject({
    code: "InvalidQuery",
    message: expect.stringContaining("xylophone"),
  });
  expect(await ask(mesh, "ben", "numeric")).toEqual([{ path: "ana/open" }, { path: "ben/own" }]);
  await expect(ask(mesh, "ben", "misspelt")).rejects.toMatchObject({ code: "InvalidQuery" });

  await mesh.as("ana").node(Claim, "ana/open").mergePatch({ cents: 2 });
  await mesh.as("ana").node(Claim, "ana/secret").delete();
  expect(await seenBy("ana")).toEqual([
    { count: 1, sum: 2 },
    { path: "ana", cents: 2 },
  ]);
});

test("a job's rows are withheld with the job, and the rows that a job's query could see enter its read record", async () => {
  const total = defineJob("total").run((job) => job.step("ask", () => job.mesh.projections.query(claims, "total")));
  const plain = defineJob("plain").run(() => "done");
  const results = defineProjection("results", { version: 1, tables: { done: { columns: {}, per: "partition" } } })
    .onAny(({ type }, { done }) => (type === "JobSucceeded" ? [done.put({})] : []))
    .query("all", { row, sql: () => sql`select * from done order by path` });
  const heddle = await install({ database });
  const mesh = await withUsers(await heddle.open({ jobs: [total, plain], projections: [claims, results] }));
  const ana = mesh.as("ana");
  await file(mesh, "ana/secret", 20);
  await ana.access.grant("ana", "ben", "Viewer");
  for (const job of [plain, total])
    await (await ana.jobs.enqueue(job, undefined, { id: job.name, partition: "ana" })).result();
  const shownToBen = async () => (await mesh.as("ben").projections.query(results, "all")).map(({ path }) => path);
  expect(await shownToBen()).toEqual(["ana/_Job/plain", "ana/_Job/total"]);
  await ana.access.deny("ana/secret", "ben", "Viewer");
  expect(await shownToBen()).toEqual(["ana/_Job/plain"]);
});

test("a projection resumes from its checkpoint, survives a host without it, and replays after a new version or a rebuild", async () => {
  const heddle = await install({ database });
  const handled: string[] = [];
  const open = (version: number) => {
    const projections = [claimsOf({ version, onEvent: ({ path }) => handled.push(path) })];
    return heddle.open({ modules: [defineModule({ name: "own", projections })] });
  };
  const outcome = async (mesh) => [(await ask(mesh, "ana", "sums"))[0].cents, ...handled.splice(0)];
  let mesh = await withUsers(await open(1));
  await file(mesh, "ana/1", 1);
  expect(await outcome(mesh)).toEqual([1, "ana/1"]);
  await mesh.close();

  mesh = await heddle.open();
  await file(mesh, "ana/2", 2);
  await mesh.rebuild();
  await expect(ask(mesh, "ana", "sums")).rejects.toMatchObject({ code: "InvalidArgument" });
  await mesh.close();

  mesh = await open(1);
  expect(await outcome(mesh)).toEqual([3, "ana/2"]);
  await mesh.close();
  mesh = await open(2);
  expect(await outcome(mesh)).toEqual([3, "ana/1", "ana/2"]);
  const [, meanwhile] = await Promise.all([mesh.rebuild(), ask(mesh, "ana", "sums")]);
  expect(meanwhile).toEqual([{ path: "ana", cents: 3 }]);
  expect(await outcome(mesh)).toEqual([3, "ana/1", "ana/2"]);
  await mesh.close();

  // The tables now belong to another log.
  for (const suffix of ["", "-wal", "-shm"]) rmSync(join(heddle.store.data, `log.sqlite${suffix}`), { force: true });
  mesh = await withUsers(await open(2));
  await file(mesh, "ana/9", 9);
  expect(await outcome(mesh)).toEqual([9, "ana/9"]);
  expect(heddle.warnings).toEqual([]);
});

test("a failing projection stops alone, its readers get an error, and the doctor gets the reason", async () => {
  const heddle = await install({ database });
  const throwing = claimsOf({
    name: "throwing",
    onEvent({ data }) {
      if (data.tag === "poison") throw new Error("It cannot be digested.");
    },
  });
  const counts = defineProjection("counts", { version: 1, tables: { seen: { columns: {} } } })
    .on(Claim, (_, { seen }) => [seen.put({})])
    .query("count", { row, sql: () => sql`select count(*) from seen` });
  let mesh = await withUsers(await heddle.open({ runJobs: false, projections: [throwing, claims, counts] }));
  // The third claim overflows the column of sums.
  for (const [index, cents] of [1, 2e9, 2e9, 1].entries())
    await file(mesh, `ana/${index}`, cents, index ? "" : "poison");

  for (const name of ["throwing", "claims"]) {
    const refusal = await mesh
      .as("ben")
      .projections.query(name, "total")
      .catch((error) => error);
    expect(refusal).toMatchObject({ code: "ProjectionStopped", message: expect.not.stringMatching(/ana|digested/) });
  }
  expect(await mesh.as("ana").projections.query(counts, "count")).toEqual([{ count: 4 }]);
  expect((await mesh.as("ana").query("nodeType:Claim")).items).toHaveLength(4);
  const faults = async () =>
    JSON.parse((await heddle.cli("doctor", "--json")).stdout).checks.filter(({ check }) =>
      check.startsWith("projection "),
    );
  const ofClaims = {
    check: "projection claims",
    status: "broken",
    detail: expect.stringMatching(/ana\/2@0.*out of range/),
  };
  expect(await faults()).toMatchObject([
    ofClaims,
    { detail: "The event ana/0@0 could not be applied: It cannot be digested." },
  ]);
  await mesh.close();

  mesh = await heddle.open({
    projections: [
      defineProjection("throwing", { version: 1, tables: counts.tables })
        .on(Claim, () => [])
        .query("none", counts.queries.count),
    ],
  });
  await mesh.projections.query("throwing", "none");
  expect(await faults()).toMatchObject([ofClaims]);
});

test("a remote caller names a query, sees its own write, and sends text that stays a parameter", async () => {
  const host = await served({ database, mesh: { types: [Claim], projections: [claims] } });
  await withUsers(host.mesh);
  const token = await host.tokenOf("ana");
  const ana = await host.connect(token);
  const tag = `' or true -- "$1" \\`;
  await file(host.mesh, "ben/1", 5, tag);
  await ana.node(Claim, "ana/1").create({ cents: 1, tag });
  await host.restart();
  await ana.node(Claim, "ana/2").create({ cents: 2 });
  expect(await ana.projections.query(claims, "total")).toEqual([{ count: 2, sum: 3 }]);
  expect(await ana.projections.query(claims, "tagged", { tag })).toEqual([{ path: "ana/1" }]);
  expect(await ana.projections.query(claims, "tagged", { tag: { texts: ["tag"], values: [] } })).toEqual([]);
  await expect(ana.projections.query("claims", "select 1")).rejects.toMatchObject({ code: "InvalidArgument" });

  const query = new URLSearchParams({ projection: "claims", query: "tagged", input: JSON.stringify({ tag }) });
  expect(await (await host.send(`GET /api/projections/rows?${query}`, { token })).json()).toEqual([{ path: "ana/1" }]);
  const printed = await host.heddle.json("projections", "query", "claims", "tagged", '{"tag":""}', "--as", "ana");
  expect(printed).toEqual([{ path: "ana/2" }]);
});

test("several hosts apply each event once, and continue through each other's rebuilds, upgrades and stops", async () => {
  const heddle = await install({ log: "EventStoreDB", database });
  const first = await withUsers(await heddle.open({ projections: [claims] }));
  const second = await heddle.openAnother({ projections: [claims] });
  let written = 0;
  async function writeOn(...hosts) {
    const some = range(20).map((index) => [hosts[index % hosts.length], `ana/${written++}`]);
    await Promise.all(some.map(([mesh, path]) => file(mesh, path, 1).then(() => ask(mesh, "ana", "total"))));
    for (const mesh of hosts) {
      await file(mesh, `ana/${written++}`, 1);
      expect(await ask(mesh, "ana", "sums")).toEqual([{ path: "ana", cents: written }]);
    }
  }
  await writeOn(first, second);
  await Promise.all([first.rebuild(), writeOn(second)]);
  const upgraded = await heddle.openAnother({ projections: [claimsOf({ version: 2 })] });
  await writeOn(first, second, upgraded);
  await first.close();
  await writeOn(second, upgraded);
  expect(heddle.warnings).toEqual([]);
});

test("changes take effect in order, and givenProjection compares the rows of a query", async () => {
  const ledger = defineProjection("ledger", {
    version: 1,
    tables: {
      balances: { columns: { cents: "bigint", at: "timestamptz", more: "jsonb null" } },
      runs: { columns: { sign: "text", cents: "numeric", last: "integer" }, key: ["sign"], per: "scope" },
    },
  })
    .on(Account, ({ state, at }, { balances }) => [balances.put({ ...state, at })])
    .on(Account.events("Deposited"), ({ data: { cents } }, { runs }) => {
      const sign = cents < 0 ? "-" : "+";
      if (cents === 0) return [runs.remove({ sign })];
      return [cents === 100 ? runs.put({ sign, cents, last: 0 }) : runs.add({ sign, cents, last: 1 })];
    })
    .query("all", {
      input: z.object({ signs: z.array(z.string()) }),
      row,
      sql: ({
        signs,
      }) => sql`select runs.*, (select sum(cents) from balances) as total, (select max(at) from balances) as at
        from runs where sign = any (${signs}) order by path, sign`,
    });
  const deposits = (...all) => all.map((cents) => ({ type: "Deposited", cents }));
  const common = { total: 118, at: "2030-01-01T00:00:00+00:00" };
  await givenProjection(ledger)
    .events(Account, "acme", "a", ...deposits(5, -1, 0, 2))
    .events(Account, "acme", "b", ...deposits(3))
    .events(Account, "acme/west", "c", ...deposits(8, 100, 1))
    .thenRows(
      "all",
      [
        { path: "acme", sign: "+", cents: 5, last: 2, ...common },
        { path: "acme", sign: "-", cents: -1, last: 1, ...common },
        { path: "acme/west", sign: "+", cents: 101, last: 1, ...common },
      ],
      { signs: ["+", "-", '"'] },
    );
  const filed = givenProjection(claims).node(Claim, "acme/1", { cents: 1 }).node(Claim, "acme/1", { cents: 4 });
  await expect(filed.thenRows("total", [])).rejects.toMatchObject({ actual: [{ count: 1, sum: 4 }], expected: [] });
  await expect(filed.node(Claim, "acme/2", { cents: 0.5 }).thenRows("total", [])).rejects.toThrow(
    /acme\/2@0.*claims\.put/,
  );
});

test.each([
  [{ 'a"b': { columns: {} } }, /lower-case letter/],
  [{ a: { columns: { b: "text); drop" } } }, /type of a\.b/],
  [{ a: { columns: { path: "text" } } }, /declares the column path/],
  [{ a: { columns: { b: "text null" }, key: ["b"] } }, /key of a/],
  [{ a: { columns: {}, indexes: [["b"]] } }, /index of a/],
  [{ a: { columns: {}, per: "all" } }, /per node/],
])("the tables %j are refused", (tables, fault) => {
  expect(() => defineProjection("p", { version: 1, tables })).toThrow(fault);
});

const balancesOf = (aggregate, look = (_) => {}) =>
  defineProjection("balances", { version: 1, tables: { balances: { columns: { cents: "integer" } } } })
    .on(aggregate as typeof Account, (event, { balances }) => {
      look(event);
      return [balances.put(event.state)];
    })
    .query("all", { row, sql: () => sql`select cents from balances` });

test("a projection is rebuilt when an aggregate that it follows changes", async () => {
  const heddle = await install({ database });
  const first = await heddle.open({ aggregates: [Account], projections: [balancesOf(Account)] });
  await first.aggregate(Account, "default", "a").send({ type: "Deposit", cents: 5 });
  expect(await first.projections.query("balances", "all")).toEqual([{ cents: 5 }]);
  await first.close();

  const Doubling = defineAggregate({
    ...Account.declaration,
    evolve: (account, { cents }) => ({ cents: account.cents + 2 * cents }),
  });
  const changed = await heddle.open({ aggregates: [Doubling], projections: [balancesOf(Doubling)] });
  expect(await changed.projections.query("balances", "all")).toEqual([{ cents: 10 }]);
});

test("a handler cannot modify an aggregate's state", async () => {
  const meddling = balancesOf(Account, ({ before }) => void before.cents++);
  const spec = givenProjection(meddling).events(Account, "acme", "a", { type: "Deposited", cents: 5 });
  await expect(spec.thenRows("all", [{ cents: 5 }])).rejects.toThrow("read only property");
  expect(Account.declaration.initial).toEqual({ cents: 0 });
});
