import { firstValueFrom } from "rxjs";
import {
  defineGovernedActivity,
  defineJob,
  defineNodeType,
  FinalError,
  watchSubmission,
  z,
} from "../../../adapters/sdk/index.ts";
import { served } from "../../http/support.ts";
import { historyOf, install } from "../../support/installation.ts";
import { range, scratchFolder, until } from "../../support/scratch.ts";
import { erase } from "../support/erasure.ts";

const SECRET = "xylophone";
const PAY = "acme/payroll/ida";
const MENU = "acme/canteen/menu";
const DENIED = { code: "AccessDenied" };

const Note = defineNodeType("Note", z.object({ text: z.string() }));

const textAt = async (job, path) => (await job.mesh.node(Note, path).get()).content.text;

const quote = defineJob("quote")
  .input(z.string())
  .run(async (job, path) => {
    const text = await job.step("read", () => textAt(job, path));
    job.log(`It says ${text}.`);
    return text;
  });

const echo = defineJob("echo")
  .input(z.string())
  .run((_, text) => text);

const complain = defineJob("complain").run(async (job) => {
  throw new FinalError(`Too high: ${await textAt(job, PAY)}`);
});

/** Ben reads all of acme but its payroll. Cy reads all of it. */
async function staff(mesh) {
  for (const id of ["ana", "ben", "cy"]) await mesh.access.createUser(id);
  await mesh.access.createPartition("acme", { owner: "ana" });
  const [ana, ben, cy] = ["ana", "ben", "cy"].map((id) => mesh.as(id));
  await ana.node(Note, PAY).create({ text: SECRET });
  await ana.node(Note, MENU).create({ text: "soup" });
  for (const id of ["ben", "cy"]) await ana.access.grant("acme", id, "Admin");
  await ana.access.deny("acme/payroll", "ben", "Admin");
  const start = (definition, input?) => ana.jobs.enqueue(definition, input, { partition: "acme" });
  return { mesh, ana, ben, cy, start };
}

async function company(options) {
  const heddle = await install();
  const open = () => heddle.open({ types: [Note], ...options, jobs: [quote, echo, complain, ...(options.jobs ?? [])] });
  return { heddle, open, ...(await staff(await open())) };
}

const said = (answer: Promise<unknown>) => answer.then(JSON.stringify, (error) => error.message);

/** All that a user can learn of a partition's jobs, as one text. */
async function allTold(user): Promise<string> {
  const { items } = await user.jobs.list({ partition: "acme" });
  const answers = items.flatMap(({ path }) => [
    user.jobs.at(path).get(),
    user.jobs.at(path).log(),
    user.node(path).get(),
    user.node(`${path}/_Flag`).get(),
    user.audit.changes(path),
    user.audit.stateAt(path, { revision: 0 }),
    firstValueFrom(user.jobs.at(path).changes$),
  ]);
  answers.push(user.query("namespace:acme scope:descendants"), user.audit.byActor("ana"), user.inbox.list());
  return JSON.stringify(items) + (await Promise.all(answers.map(said))).join();
}

const statusOf = async (handle) => (await handle.get()).status;

test("a job that has read a denied node shows its status and no more, for as long as the denial lasts", async () => {
  const { mesh, heddle, open, ben, cy, start } = await company({});
  const [secret, plain] = [await start(quote, PAY), await start(quote, MENU)];
  await Promise.all([secret.result(), plain.result()]);

  expect(await ben.jobs.at(plain.path).result()).toBe("soup");
  expect(await cy.jobs.at(secret.path).result()).toBe(SECRET);
  expect(await ben.jobs.at(secret.path).get()).toMatchObject({ status: "succeeded", isWithheld: true, steps: [] });
  await expect(ben.jobs.at(secret.path).result()).rejects.toMatchObject(DENIED);
  expect(await allTold(ben)).not.toMatch(/xylophone|payroll\/ida/);
  expect((await ben.query("nodeType:Job result:xylo*")).items).toEqual([]);
  await until(async () => (await cy.documents.searchLogs(SECRET)).length);
  expect(await ben.documents.searchLogs(SECRET)).toEqual([]);

  await mesh.close();
  await heddle.json("rebuild");
  const again = await open();
  expect(await allTold(again.as("ben"))).not.toContain(SECRET);
  await again.as("ana").access.revoke("acme/payroll", "ben", "Admin");
  expect(await again.as("ben").jobs.at(secret.path).result()).toBe(SECRET);
  await again.as("cy").access.deny("acme/payroll", "ana", "Admin");
  expect(await again.as("ana").jobs.at(secret.path).result()).toBe(SECRET);
});

test("the record follows content into triggered jobs, children, parents, signals, flags and waits", async () => {
  const triggered = defineJob("triggered")
    .input(z.string())
    .on(Note.created(), ({ content }) => content.text)
    .run((_, text) => text);
  const listen = defineJob("listen").run((job) => job.waitForAny("news", [{ signal: "news" }]));
  const routes = {
    down: async (job) => void (await job.spawn("child", echo, await textAt(job, PAY))),
    up: async (job) => (await job.spawn("child", quote, PAY)).result(),
    aside: async (job) => void (await job.mesh.jobs.enqueue(echo, await textAt(job, PAY), { partition: "acme" })),
    unheard: async (job) => void (await job.spawn("child", complain, undefined)),
    query: async (job) => (await job.mesh.query(Note, "namespace:acme/payroll")).items,
    wait: (job) => job.waitForAny("pay", [{ node: PAY, matches: {} }]),
    signal: async (job) => job.mesh.jobs.at(listener.path).signal("news", await textAt(job, PAY)),
  };
  const pass = defineJob("pass")
    .input(z.string())
    .run((job, route) => routes[route](job));
  const { ana, ben, cy, start } = await company({ jobs: [triggered, listen, pass] });
  const listener = await start(listen);
  for (const route of Object.keys(routes)) await (await start(pass, route)).result();
  await until(async () => (await ana.inbox.list()).items.length);
  await until(async () => {
    const { items } = await ana.jobs.list({ partition: "acme", statuses: ["succeeded", "failed"] });
    return items.length === 14;
  });

  expect(await allTold(cy)).toContain(SECRET);
  expect(await allTold(ben)).not.toContain(SECRET);
  expect(await allTold(ben)).toContain(`"result":"soup"`);
});

test("a question waits, withheld, until its addressee can read what the job has read", async () => {
  const check = defineJob("check").run(async (job) =>
    job.ask("right", { to: "ben", question: `Is ${await textAt(job, PAY)} right?`, answer: z.boolean() }),
  );
  const { ana, ben, start } = await company({ jobs: [check] });
  const job = await start(check);
  const item = await until(async () => (await ben.inbox.list()).items[0]);

  expect(item).toMatchObject({ kind: "question", isWithheld: true, offers: [] });
  const { path } = item;
  const reads = [ben.inbox.question(path), ben.node(path).get(), historyOf(ben, path), ben.query(`path:${path}`)];
  expect(JSON.stringify(item) + (await Promise.all(reads.map(said)))).not.toContain(SECRET);
  await expect(ben.inbox.answer(path, true)).rejects.toMatchObject(DENIED);

  await ana.access.grant(PAY, "ben", "Viewer");
  expect((await ben.inbox.question(path)).question).toContain(SECRET);
  await ben.inbox.answer(path, true);
  expect(await job.result()).toBe(true);
});

test("only those who can read what went into a preview may see it or be asked to sign", async () => {
  const pay = defineGovernedActivity("pay", {
    input: z.string(),
    signerNeeds: () => ({ permission: "Delete", path: "acme" }),
    preview: async (path, mesh) => `Pay ${await textAt({ mesh }, path)}.`,
    execute: () => "paid",
  });
  const { ana, ben, cy } = await company({ governedActivities: [pay] });
  const { path, hash, candidates } = await ana.approvals.request(pay, PAY);

  expect(candidates).toEqual(["cy"]);
  await expect(ana.approvals.pick(path, ["ben"])).rejects.toThrow("ben");
  await expect(ben.approvals.get(path)).rejects.toMatchObject(DENIED);
  await ana.approvals.pick(path, ["cy"]);
  await cy.approvals.sign(path, hash);
  await until(async () => (await ana.approvals.get(path)).status === "completed");
  expect(await allTold(ben)).not.toContain(SECRET);
  expect((await ana.approvals.request(pay, MENU)).candidates).toEqual(["ben", "cy"]);
});

test("a watcher's failure is quoted on its node only if the node's readers can read what the job has read", async () => {
  const audit = watchSubmission({
    name: "audit",
    type: Note,
    fingerprint: ({ content }) => content.text,
    needsDispatch: ({ content }) => content.text.startsWith("acme/"),
    async dispatch({ content }, job) {
      throw new FinalError(`Found ${await textAt(job, content.text)}.`);
    },
  });
  const { ana, ben } = await company({ watchers: [audit] });
  async function failureAbout(text: string, path: string) {
    await ana.node(Note, path).create({ text });
    return until(async () => (await ben.node(path).get()).work?.audit?.failure?.message);
  }
  expect(await failureAbout(MENU, "acme/audits/1")).toBe("Found soup.");
  expect(await failureAbout(PAY, "acme/audits/2")).toMatch(/^Its job failed. See acme\/_Job\//);
});

test("a job that reads very many nodes keeps a short read record, which still hides everything that it must", async () => {
  const readAll = defineJob("read-all")
    .input(z.array(z.string()))
    .run(async (job, paths) => {
      for (const path of paths) await job.step(path, () => job.mesh.node(path).state());
    });
  const { ana, ben, start } = await company({ jobs: [readAll] });
  const dishes = range(300).map((index) => `acme/canteen/dishes/${index}`);
  const [plain, secret] = [await start(readAll, dishes), await start(readAll, [PAY, ...dishes])];
  await Promise.all([plain.result(), secret.result()]);
  const isWithheld = async ({ path }) => (await ben.jobs.at(path).get()).isWithheld ?? false;

  expect([await isWithheld(plain), await isWithheld(secret)]).toEqual([false, true]);
  await ana.access.deny(dishes[250], "ben", "Admin");
  expect(await isWithheld(plain)).toBe(true);
});

test("a remote caller gets the same answers, and sees a followed job become withheld once it reads a denied node", async () => {
  const later = defineJob("later").run(async (job) => {
    await job.waitForAny("go", [{ signal: "go" }]);
    return textAt(job, PAY);
  });
  const host = await served({ mesh: { types: [Note], jobs: [later] } });
  const { start } = await staff(host.mesh);
  const ben = await host.connect(await host.tokenOf("ben"));
  const job = await start(later);
  await until(async () => (await statusOf(job)) === "parked");
  const seen: any[] = [];
  const following = ben.jobs.at(job.path).changes$.subscribe((state) => seen.push(state));
  await until(() => seen.length);
  await job.signal("go");
  await until(() => seen.at(-1).status === "succeeded");
  following.unsubscribe();

  expect([seen[0].isWithheld, seen.at(-1).isWithheld]).toEqual([undefined, true]);
  expect(JSON.stringify(seen) + (await allTold(ben))).not.toContain(SECRET);
  await expect(ben.jobs.at(job.path).result()).rejects.toMatchObject(DENIED);
});

/** A single read and a query must agree. */
async function isWithheldFrom(user, { path }) {
  const [read, found] = [await user.jobs.at(path).get(), (await user.query(`path:${path}`)).items[0].content];
  expect(found.isWithheld).toBe(read.isWithheld);
  return read.isWithheld ?? false;
}

test("a job that finds nothing is shown only to those who can read where it has looked", async () => {
  const screen = defineJob("screen")
    .input(z.array(z.string()))
    .run(async (job, queries) => {
      for (const query of queries) await job.mesh.query(Note, `${query} text:nobody`);
      return { listed: false };
    });
  const { ana, ben, cy } = await company({ jobs: [screen] });
  async function withheldFrom(launcher, ...queries: string[]) {
    const job = await launcher.jobs.enqueue(screen, queries, { partition: "acme" });
    await job.result();
    return { ben: await isWithheldFrom(ben, job), cy: await isWithheldFrom(cy, job) };
  }
  const [fromBen, fromNobody] = [
    { ben: true, cy: false },
    { ben: false, cy: false },
  ];
  const dishes = range(120).map((index) => `namespace:acme/canteen/${index}`);

  expect(await withheldFrom(ana, "namespace:acme/payroll")).toEqual(fromBen);
  expect(await withheldFrom(ana, "path:acme/payroll/nobody")).toEqual(fromBen);
  expect(await withheldFrom(ana, "namespace:acme scope:descendants")).toEqual(fromBen);
  expect(await withheldFrom(ana, "")).toEqual(fromBen);
  expect(await withheldFrom(ana, "namespace:acme/payroll", ...dishes)).toEqual(fromBen);
  expect(await withheldFrom(ana, ...dishes)).toEqual(fromNobody);

  // What the launcher cannot read was not searched.
  await ana.access.deny("acme/payroll", "cy", "Admin");
  expect(await withheldFrom(cy, "")).toEqual(fromNobody);
  await cy.node(Note, "cy/diary").create({ text: "private" });
  expect(await withheldFrom(cy, "")).toEqual(fromBen);
  expect(await withheldFrom(cy, "namespace:acme scope:descendants")).toEqual(fromNobody);
});

test("an artifact's event and an answer carry the record of the job that gave them", async () => {
  const tell = defineJob("tell")
    .input(z.string())
    .run(async (job, path) => {
      const event = { id: "1", type: "news", data: await textAt(job, path) };
      await job.mesh.correlations.publish(path, event, { partition: "acme" });
    });
  const hear = defineJob("hear")
    .input(z.string())
    .run(async (job, artifact) => {
      await job.own(artifact);
      return job.nextEvent("news", artifact);
    });
  const ask = defineJob("ask").run((job) => job.ask("pay", { to: "ana", question: "How much?", answer: z.string() }));
  const reply = defineJob("reply")
    .input(z.string())
    .run(async (job, question) => job.mesh.inbox.answer(question, await textAt(job, PAY)));
  const { ana, ben, cy, start } = await company({ jobs: [tell, hear, ask, reply] });
  async function toldOf(user, artifact: string) {
    const { path } = await user.correlations.get(artifact, { partition: "acme" });
    const reads = [user.node(path).get(), user.audit.changes(path), user.audit.stateAt(path, { revision: 0 })];
    return JSON.stringify(await Promise.all(reads));
  }
  for (const path of [PAY, MENU]) await (await start(tell, path)).result();
  const [secret, plain, asking] = [await start(hear, PAY), await start(hear, MENU), await start(ask)];
  await start(reply, (await until(async () => (await ana.inbox.list()).items[0])).path);

  expect(await cy.jobs.at(secret.path).result()).toEqual({ id: "1", type: "news", data: SECRET });
  expect(await ben.jobs.at(plain.path).result()).toMatchObject({ data: "soup" });
  expect(await asking.result()).toBe(SECRET);
  expect((await allTold(ben)) + (await toldOf(ben, PAY))).not.toContain(SECRET);
  expect(await toldOf(cy, PAY)).toContain(SECRET);
  expect(await toldOf(ben, MENU)).toContain("soup");
});

/** Only a document holds this word. */
const FILED = "marimba";

async function archive(jobs, moreFiles = {}) {
  const all = await company({ jobs });
  const folder = scratchFolder({ "hr/pay.txt": `The pay is ${FILED}.`, "menu.txt": "There is soup.", ...moreFiles });
  await all.ana.access.grant("acme", "owner", "Admin");
  const { name } = await all.mesh.storage.attachFolder(folder, { partition: "acme" });
  await all.mesh.storage.ingest(name);
  return { ...all, collection: `acme/_Ingest/${name}` };
}

test("a job that finds no document is withheld from users who are denied some of the documents that it searched", async () => {
  const ways = {
    search: ({ documents }) => documents.search("pay", { person: "Nobody" }),
    list: ({ documents }) => documents.list({ partition: "acme", path: "hr/nobody" }),
    get: ({ documents }) => documents.get("hr/nobody.txt").catch(() => null),
    review: ({ labels }) => labels.review({ partition: "acme" }),
  };
  const look = defineJob("look")
    .input(z.string())
    .run(async (job, way) => void (await ways[way](job.mesh)));
  const { ana, ben, cy, start, collection } = await archive([look]);
  await ana.access.deny(`${collection}/hr`, "cy", "Admin");
  for (const way of Object.keys(ways)) {
    const job = await start(look, way);
    await job.result();
    expect([way, await isWithheldFrom(ben, job), await isWithheldFrom(cy, job)]).toEqual([way, false, true]);
  }
});

test("a job that has listed a person is withheld from everyone once that person's document is erased", async () => {
  const names = defineJob("names").run(async (job) => (await job.mesh.persons.list({ partition: "acme" })).items);
  const { mesh, ana, start } = await archive([names], { "note.txt": "Please ring Mrs Ottoline Brackenbury today." });
  const job = await start(names);
  expect(await job.result()).toMatchObject([{ name: "Ottoline Brackenbury" }]);
  await erase(mesh, "note.txt", ana);
  expect(await allTold(ana)).not.toContain("Brackenbury");
});

test("a job that has read a document is withheld from everyone once that is erased, and so is what it starts later", async () => {
  const copy = defineJob("copy")
    .input(z.object({ file: z.string(), waits: z.boolean().optional() }))
    .run(async (job, { file, waits }) => {
      const text = await job.step("read", async () => (await job.mesh.documents.get(file, { text: true })).text);
      job.log(`It says: ${text}`);
      if (!waits) return text;
      await job.waitForAny("go", [{ signal: "go" }]);
      return (await job.spawn("echo", echo, text)).result();
    });
  const { mesh, ana, cy, start } = await archive([copy]);
  const { node } = await ana.documents.get("hr/pay.txt");
  const [done, plain] = [await start(copy, { file: node }), await start(copy, { file: "menu.txt" })];
  const parked = await start(copy, { file: node, waits: true });
  await until(async () => (await statusOf(parked)) === "parked" && (await plain.result()));
  await until(async () => (await ana.documents.searchLogs(FILED)).length);

  const { status, preview } = await erase(mesh, node, ana);
  await parked.signal("go");
  await until(async () => (await statusOf(parked)) === "succeeded");

  expect(status).toBe("completed");
  expect(preview).toContain("the content of 2 jobs");
  await expect(done.result()).rejects.toMatchObject(DENIED);
  for (const user of [ana, cy]) {
    expect(await allTold(user)).not.toContain(FILED);
    expect(await user.documents.searchLogs(FILED)).toEqual([]);
    expect([await isWithheldFrom(user, done), await isWithheldFrom(user, plain)]).toEqual([true, false]);
  }
  // It finds only what the erasure has left.
  expect(await (await start(copy, { file: node })).result()).toBe("");
});
