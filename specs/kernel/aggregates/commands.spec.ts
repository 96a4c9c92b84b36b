import { CommandRefusedError, defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { collect, type Served, served } from "../../http/support.ts";
import { eventTypesOf, install } from "../../support/installation.ts";
import { range, until } from "../../support/scratch.ts";
import { Account, addUsers, centsOf, codeOf, opened } from "./ledger.ts";

const Note = defineNodeType("Note", z.looseObject({}));
const deposit = (cents: number) => ({ type: "Deposit", cents });

const congratulate = defineJob("congratulate")
  .input(z.string())
  .on(
    Account.changed(({ cents }) => cents >= 1_000_000),
    ({ id }) => id,
  )
  .run((_, id) => `Well done, ${id}`);

const choke = defineJob("choke")
  .on(
    Account.changed(({ cents }) => cents === 666 && JSON.parse("{")),
    () => undefined,
  )
  .run(() => {});

const awaitTen = defineJob("await-ten")
  .input(z.string())
  .run(async (job, node) => {
    await job.waitForAny("ten", [{ node, matches: { cents: 10 } }]);
    return (await job.mesh.aggregates.get(node)).state;
  });

const depositAndStumble = defineJob("deposit-and-stumble")
  .input(z.string())
  .retries({ firstDelayMs: 0 })
  .run((job, id) =>
    job.step("deposit", async ({ idempotencyKey: key }) => {
      const { revision } = await job.mesh.aggregate(Account, "acme", id).send(deposit(5), { key });
      if (job.attempt < 3) throw new Error("The answer was lost.");
      return revision;
    }),
  );

let host: Served;
beforeAll(async () => {
  const jobs = [congratulate, choke, awaitTen, depositAndStumble];
  host = await served({ mesh: { aggregates: [Account], types: [Note], jobs } });
  await addUsers(host.mesh);
});

describe.each(["embedded", "remote"])("an aggregate through the %s mesh", (variant) => {
  const as = async (user: string): Promise<any> =>
    variant === "remote" ? host.connect(await host.tokenOf(user)) : host.mesh.as(user);
  let made = 0;
  const newId = () => `${variant}-${++made}`;

  test("starts in its initial state, and returns the events and the new state for each command", async () => {
    const account = (await as("ana")).aggregate(Account, "acme/north", variant);
    const path = `acme/north/_Aggregate/Account/${variant}`;
    expect(await account.get()).toEqual({ path, revision: -1, state: { isOpen: false, cents: 0 } });
    await account.send({ type: "Open" });
    const after = { path, revision: 1, state: { isOpen: true, cents: 5 } };
    expect(await account.send(deposit(5))).toEqual({ ...after, events: [{ type: "Deposited", cents: 5 }] });
    expect(await account.send({ type: "Open" })).toEqual({ ...after, events: [] });
  });

  test("refuses a command with a code, and stores nothing", async () => {
    const ana = await as("ana");
    const account = await opened(ana, "acme", newId(), 5);
    const refusal = await account.send({ type: "Transfer", peer: "x", cents: 6 }).catch((error) => error);
    expect(refusal).toBeInstanceOf(CommandRefusedError);
    expect([refusal.code, refusal.reason, refusal.message]).toEqual([
      "CommandRefused",
      "InsufficientFunds",
      "There is too little.",
    ]);
    const sent = [
      account.send(deposit(-1)),
      account.send({ type: "constructor" }),
      account.send({ ...deposit(1), at: new Date() }),
      account.send({ type: "Refund", cents: 1 }),
      account.send(deposit(1), { ifRevision: 0 }),
      account.send(deposit(1), { ifRevision: 2 }),
      account.send(deposit(1), { key: "" }),
      ana.aggregates.send("acme/plain", deposit(1)),
      ana.aggregates.send("acme/_Aggregate/Other/1", deposit(1)),
    ];
    expect(await Promise.all(sent.map(codeOf))).toEqual([
      ...["ValidationFailed", "ValidationFailed", "ValidationFailed", "AccessDenied", "Conflict", "Conflict"],
      ...["InvalidArgument", "InvalidPath", "InvalidNodeType"],
    ]);
    expect((await account.get()).revision).toBe(1);
  });

  test("accepts only one of several commands that expect the same revision", async () => {
    const account = await opened(await as("ana"), "acme", newId());
    const codes = await Promise.all(range(5).map(() => codeOf(account.send(deposit(1), { ifRevision: 0 }))));
    expect(codes.sort()).toEqual(["Conflict", "Conflict", "Conflict", "Conflict", "accepted"]);
  });

  test("runs a command once for each caller and key, and returns the first answer again", async () => {
    const id = newId();
    const account = await opened(await as("ana"), "acme", id);
    const [first, ...others] = await Promise.all(range(10).map(() => account.send(deposit(5), { key: "k" })));
    expect(others).toEqual(range(9).map(() => first));
    await (await as("owner")).aggregate(Account, "acme", id).send(deposit(7), { key: "k" });
    expect(await account.send({ cents: 5, type: "Deposit" }, { key: "k", ifRevision: 0 })).toEqual(first);
    expect(await codeOf(account.send(deposit(6), { key: "k" }))).toBe("KeyReused");
    expect(await centsOf(account)).toBe(12);
  });

  test("requires Create for its first event, Update for later ones and Read for everything", async () => {
    const [scope, ben] = [`acme/${newId()}`, await as("ben")];
    const { path } = await opened(await as("ana"), scope, "old", 5);
    const tries = () =>
      Promise.all(
        [
          ben.aggregates.get(path),
          ben.audit.history(path),
          ben.aggregates.send(path, deposit(1)),
          ben.aggregate(Account, scope, "new").send({ type: "Open" }),
        ].map(codeOf),
      );
    const found = async () => (await ben.query(Account, `namespace:${scope} scope:descendants`)).items.length;
    expect([await tries(), await found()]).toEqual([range(4).map(() => "AccessDenied"), 0]);
    await host.mesh.access.grant(scope, "ben", "Viewer");
    expect([await tries(), await found()]).toEqual([["accepted", "accepted", "AccessDenied", "AccessDenied"], 1]);
    await host.mesh.access.grant(scope, "ben", "Editor");
    expect(await tries()).toEqual(range(4).map(() => "accepted"));
  });

  test("is read, followed, queried and audited like any node", async () => {
    const ana = await as("ana");
    const scope = `acme/${newId()}`;
    const [rich] = [await opened(ana, scope, "rich", 900), await opened(ana, scope, "poor", 1)];
    const seen = collect(ana.node(Account, rich.path).changes$);
    await until(() => seen.values.length > 0);
    await rich.send(deposit(100));
    await until(() => seen.values.at(-1).content.cents === 1_000);
    const { items } = await ana.query(Account, `namespace:${scope} scope:descendants cents:>500`);
    expect(items).toMatchObject([{ id: "rich", nodeType: "Account", content: { cents: 1_000 }, createdBy: "ana" }]);
    expect((await ana.audit.stateAt(rich.path, { revision: 1 })).content).toEqual({ isOpen: true, cents: 900 });
    expect((await ana.audit.changes(rich.path)).items.at(-1)).toMatchObject({
      type: "Deposited",
      actor: "ana",
      data: { cents: 100 },
      changes: [{ at: "/content/cents", before: 900, after: 1_000 }],
    });
  });

  test("cannot be forged, copied, moved or deleted as a node", async () => {
    const owner = await as("owner");
    const scope = `acme/${newId()}`;
    const { path } = await opened(owner, scope, "real", 5);
    const [forged, content] = [Account.pathOf(scope, "forged"), { isOpen: true, cents: 99 }];
    const note = owner.node(Note, `${scope}-note`);
    await note.create(content);
    const attempts = [
      owner.node(path).mergePatch(content),
      owner.node(path).describe({ name: "Mine" }),
      owner.node(path).moveTo(forged),
      owner.node(path).copyTo(forged),
      owner.node(path).delete(),
      owner.node(scope).delete(),
      owner.node(Note, forged).create(content),
      owner.node(Account, `${scope}/elsewhere`).create(content),
      note.copyTo(path, { force: true }),
      note.moveTo(forged),
    ];
    expect(await Promise.all(attempts.map(codeOf))).toEqual(attempts.map(() => "InvalidNodeType"));
    const imported = ["Note", "Account"].map((nodeType) => ({ path: forged, nodeType, content }));
    expect(await owner.nodes.import(imported)).toEqual({ created: 0, skipped: 0, refused: 2 });
    expect((await owner.query(Account, `namespace:${scope} scope:descendants`)).items).toMatchObject([
      { path, revision: 1 },
    ]);
  });
});

test("a trigger enqueues a job when the state starts to match, and reports its own failure on the aggregate", async () => {
  const { mesh } = host;
  const account = await opened(mesh.as("ana"), "acme", "lucky", 666);
  await account.send(deposit(1_000_000));
  const { path } = await until(async () => (await mesh.jobs.list({ jobType: "congratulate" })).items[0]);
  expect(await mesh.jobs.at(path).result()).toBe("Well done, lucky");
  const work = await until(async () => (await mesh.node(account.path).get())?.work);
  expect(work).toMatchObject({ choke: { status: "Failed" } });
  expect(await codeOf(account.send(deposit(1), { ifRevision: 2 }))).toBe("accepted");
});

test("a job waits for a state, and is withheld from those who may not read the aggregate", async () => {
  const { mesh } = host;
  const account = await opened(mesh, "acme", "awaited");
  const job = await mesh.jobs.enqueue(awaitTen, account.path, { partition: "zeta" });
  await until(async () => (await job.get()).status === "parked");
  await account.send(deposit(10));
  expect(await job.result()).toEqual({ isOpen: true, cents: 10 });
  expect(await mesh.as("ben").jobs.at(job.path).get()).toMatchObject({ isWithheld: true });
});

test("a step that runs again sends its command once", async () => {
  const account = await opened(host.mesh, "acme", "stepped");
  expect(await (await host.mesh.jobs.enqueue(depositAndStumble, "stepped")).result()).toBe(1);
  expect(await eventTypesOf(host.mesh, account.path)).toEqual(["Opened", "Deposited"]);
});

test("HTTP takes commands as JSON, returns a refusal's code, and describes the commands", async () => {
  const token = await host.tokenOf("ana");
  const body = { path: Account.pathOf("acme", "by-http"), command: deposit(1) };
  const refused = await host.send("POST /api/aggregates/send", { token, body });
  expect(await refused.json()).toMatchObject({ status: 409, code: "CommandRefused", reason: "NotOpen" });
  expect(await (await host.send("GET /api/aggregates/types", { token })).json()).toMatchObject([
    { name: "Account", commands: { Deposit: { required: ["cents"] } } },
  ]);
});

test("two hosts that get the same keys at the same time run each command once", async () => {
  const heddle = await install({ log: "EventStoreDB", database: "unused" });
  const meshes = [await heddle.open({ aggregates: [Account] }), await heddle.openAnother({ aggregates: [Account] })];
  const account = await opened(meshes[0], "acme", "shared");
  const sends = meshes.flatMap((mesh) =>
    range(20).map((key) => mesh.aggregates.send(account.path, deposit(1), { key: `${key}` })),
  );
  await Promise.all(sends);
  expect(await centsOf(account)).toBe(20);
});
