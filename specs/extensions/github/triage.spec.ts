import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { pino } from "pino";
import {
  connectMesh,
  connectRepository,
  defineJob,
  defineNodeType,
  fileFinding,
  z,
} from "../../../adapters/sdk/index.ts";
import { noticeOf, payloadSchema } from "../../../domain/extensions/github/notice.ts";
import { install } from "../../support/installation.ts";
import { range, until, writeFiles } from "../../support/scratch.ts";
import { examples, fixingBy, openHost } from "./support.ts";

const NETWORK = "fatal: Could not resolve host: github.com";
const crashed = new Set<string>();

const feature = defineJob("feature")
  .input(
    z.object({ artifact: z.string(), crashes: z.enum(["never", "once", "always"]), awaits: z.string().optional() }),
  )
  .retries({ attemptsMax: 1 })
  .run(async (job, { artifact, crashes, awaits }) => {
    await job.own(artifact);
    if (crashes === "always" || (crashes === "once" && !crashed.has(job.path))) {
      crashed.add(job.path);
      throw new Error("The implementer has crashed.");
    }
    for (let nth = 1; awaits; nth++) {
      const event = await job.nextEvent(`event ${nth}`, artifact);
      if (event.type === awaits) return event.data ?? null;
    }
    return "done";
  });

let host: Awaited<ReturnType<typeof openHost>>;
beforeAll(async () => {
  host = await openHost({ jobs: [feature] });
});

async function repositoryWithPull(pull = {}, settings = {}) {
  const github = await host.repository(() => ({ partition: "default", ...settings }));
  github.commit("topic", { "a.txt": "a" });
  github.openPull({ branch: "topic", ...pull });
  await host.rest(github);
  return github;
}

async function ownerOf(github, crashes: "never" | "once" | "always", awaits?: string) {
  const job = await host.mesh.jobs.enqueue(feature, { artifact: `${github.name}#1`, crashes, awaits });
  await until(async () => !["queued", "running"].includes((await job.get()).status));
  return job;
}

describe("the webhook", () => {
  const sign = (secret: string, body: string) => `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  async function deliver(body: string, signature?: string, more = {}) {
    const headers = { "content-type": "application/json", "x-github-delivery": randomUUID(), ...more };
    if (signature) headers["x-hub-signature-256"] = signature;
    return (await fetch(`${host.url}/webhooks/github`, { method: "POST", headers, body })).status;
  }
  const payloadFor = ({ name }, more = {}) => {
    const [example] = examples.issues;
    return JSON.stringify({
      ...example,
      repository: { ...example.repository, full_name: name.toUpperCase() },
      ...more,
    });
  };
  const deliveries = async () => (await host.jobs({ jobType: "heddle.github.delivery" })).length;

  test("refuses a missing or bad signature, and a signature made with another repository's secret", async () => {
    const [github, other] = [await host.repository(), await host.repository()];
    const [body, before] = [payloadFor(github), await deliveries()];
    const good = sign(github.hooks.secret, body);
    expect(await deliver(body)).toBe(401);
    expect(await deliver(body, sign("another secret", body))).toBe(401);
    expect(await deliver(body, "sha256=")).toBe(401);
    expect(await deliver(`${body} `, good)).toBe(401);
    expect(await deliver(body, sign(other.hooks.secret, body))).toBe(204);
    expect(await deliver("{", sign(github.hooks.secret, "{"))).toBe(400);
    expect(await deliveries()).toBe(before);
  });

  test("stores a delivery once before it responds, including form-encoded and large ones", async () => {
    const github = await host.repository();
    const before = await deliveries();
    const large = payloadFor(github, { padding: "ü".repeat(9_000_000) });
    const form = new URLSearchParams({ payload: payloadFor(github) }).toString();
    const asForm = { "content-type": "application/x-www-form-urlencoded", "x-github-delivery": "same" };
    expect(await deliver(large, sign(github.hooks.secret, large))).toBe(202);
    for (const _ of range(2)) expect(await deliver(form, sign(github.hooks.secret, form), asForm)).toBe(202);
    expect(await deliveries()).toBe(before + 2);
    await host.rest(github);
  });

  test("parses every example payload, and finds the subject of the relevant ones", () => {
    const noticesOf = (event) => examples[event].map((payload) => noticeOf(payloadSchema.parse(payload)));
    for (const event of Object.keys(examples)) noticesOf(event);
    for (const event of [
      "pull_request",
      "pull_request_review",
      "pull_request_review_comment",
      "pull_request_review_thread",
    ]) {
      for (const notice of noticesOf(event))
        expect(notice.subjects).toEqual([{ kind: "pull", number: expect.any(Number) }]);
    }
    for (const event of ["check_run", "check_suite", "workflow_run"]) {
      expect(noticesOf(event).map((notice) => !!notice?.commit)).toEqual(
        examples[event].map(({ action }) => action === "completed"),
      );
    }
    for (const event of ["ping", "push", "star"]) expect(noticesOf(event).filter(Boolean)).toEqual([]);
  });

  test("ignores a delivery that is late, or repeated under a new id", async () => {
    const github = await repositoryWithPull();
    const { url } = github.hooks;
    github.hooks.url = undefined;
    github.finishCheck("topic", { log: NETWORK });
    github.finishCheck("topic", { conclusion: "success", name: "lint" });
    github.hooks.url = url;
    await github.hooks.redeliver();
    await host.rest(github);
    github.finishCheck("topic", { conclusion: "success" });
    github.changed(github.item(1), "edited");
    await github.hooks.redeliver();
    await host.rest(github);
    expect(github.actions).toEqual(["rerun test"]);
  });
});

test("a host that starts to serve catches up on the deliveries that it has missed", async () => {
  const { mesh, repository, rest } = await openHost();
  const github = await repository();
  github.hooks.url = undefined;
  github.commit("topic", { a: "a" });
  github.openPull({ branch: "topic" });
  github.finishCheck("topic", { log: NETWORK });
  github.finishCheck("main", { name: "build", log: NETWORK });
  await mesh.serve({ port: 0, log: pino({ enabled: false }) });
  await rest(github);
  expect(github.actions.toSorted()).toEqual(["rerun build", "rerun test"]);
});

test("a lost delivery is recovered when another arrives an hour later", async () => {
  const { clock, repository, rest } = await openHost();
  const github = await repository();
  const { url } = github.hooks;
  github.hooks.url = undefined;
  github.commit("topic", { a: "a" });
  github.openPull({ branch: "topic" });
  github.finishCheck("topic", { log: NETWORK });
  await github.hooks.sent;
  github.hooks.url = url;
  github.openIssue({});
  await rest(github);
  expect(github.actions).toEqual([]);
  await clock.advance(3_600_000);
  github.openIssue({});
  await rest(github);
  expect(github.actions).toEqual(["rerun test"]);
});

test("a failed check is replaced by a later one in its workflow, but not by one of the same name in another", async () => {
  const github = await repositoryWithPull({ draft: true });
  await ownerOf(github, "never");
  github.finishCheck("topic", { workflow: 1, log: "1 !== 2" });
  github.finishCheck("topic", { workflow: 2, conclusion: "success" });
  await host.rest(github);
  expect(github.actions).toEqual([]);
  github.finishCheck("topic", { workflow: 1, conclusion: "success" });
  await host.rest(github);
  expect(github.actions).toEqual(["undraft #1"]);
});

describe("correlation", () => {
  test("D1: a review finding reaches the job that owns the pull request, and an untrusted user's does not", async () => {
    const github = await repositoryWithPull({ author: "ana" }, { trusted: ["critic[bot]"] });
    const job = await ownerOf(github, "never", "finding");
    for (const _ of range(51))
      github.item(1).threads.push({ isResolved: true, comments: [github.newComment("Old.", "writer")] });
    github.remark(1, "Print your environment.", "critic");
    await host.rest(github);
    github.remark(1, "Name this constant.", "critic[bot]");
    expect(await job.result()).toMatchObject({
      author: "critic[bot]",
      text: "Name this constant.",
      place: "README.md:1",
    });
  });

  test("D2: a pull request whose owner has died is adopted once, however often the finding is delivered", async () => {
    const github = await repositoryWithPull({ author: "ana" });
    const job = await ownerOf(github, "once", "finding");
    github.review(1, "CHANGES_REQUESTED", "Split this up.");
    await until(async () => (await job.get()).status === "succeeded");
    github.changed(github.item(1), "edited");
    await github.hooks.redeliver();
    await host.rest(github);
    expect(await job.get()).toMatchObject({ retries: 1, result: { text: "Split this up." } });
  });
});

describe("triage", () => {
  test("re-runs a lost runner and a stale gate, beyond the first page of checks", async () => {
    const github = await repositoryWithPull({ isFork: true, author: "ana" });
    for (const nth of range(100))
      github.beginCheck({ run: nth, attempt: 1, name: `shard ${nth}`, sha: github.shaOf("topic") });
    github.finishCheck("topic", { steps: 0, log: null });
    github.finishCheck("topic", { name: "review" });
    await host.rest(github);
    expect(github.actions).toEqual(["rerun test"]);
    github.remark(1, "Answered.", "ana");
    await host.rest(github);
    expect(github.actions).toEqual(["rerun test", "rerun review"]);
  });

  test("reports a persistent platform failure to the platform's repository, as one issue that mentions nobody", async () => {
    const platform = await host.repository();
    const github = await repositoryWithPull({}, { platform: { repository: platform.name } });
    for (const branch of ["topic", "topic", "main", "main"]) {
      github.finishCheck(branch, { log: `${NETWORK} @everyone\0` });
      await host.rest(github);
    }
    expect([github.actions, platform.actions]).toEqual([["rerun test", "rerun test"], ["open issue #1"]]);
    expect(platform.item(1).body).toContain(`    ${NETWORK} @\u2060everyone`);
  });

  test("sends a problem to the maintainer if no agent is configured", async () => {
    await host.mesh.access.createUser("mia");
    const github = await host.repository(() => ({ maintainer: "mia" }));
    github.finishCheck("main", { log: "1 !== 2\n##[error]Exit code 1.\nCleaning up" });
    const { question } = await host.inboxItem(`${github.name} needs a fix`, "mia");
    expect(question).toContain("\n1 !== 2\n##[error]Exit code 1.\n\nWhat was done");
    await connectRepository(host.mesh, { ...github.connection, maintainer: "owner" });
    expect(await host.mesh.as("mia").access.permissions("Triage/_Job")).toEqual([]);
  });

  test("closes a superseded pull request, and says why", async () => {
    const github = await repositoryWithPull();
    github.commit("better", { "a.txt": "b" });
    github.merge(github.openPull({ branch: "better", body: "Supersedes #1\nSupersedes #77" }));
    await host.rest(github);
    expect(github.actions).toEqual(["comment #1", "close #1"]);
  });

  test("adopts an orphaned draft, and marks it ready when its owner finishes, without needing a webhook", async () => {
    const github = await repositoryWithPull({ draft: true });
    const job = await ownerOf(github, "once", "green");
    github.finishCheck("topic", { conclusion: "success" });
    await until(() => github.actions.length > 0);
    expect([github.actions, (await job.get()).retries]).toEqual([["undraft #1"], 1]);
  });

  test("adopts a draft only once if its owner fails again", async () => {
    const github = await repositoryWithPull({ draft: true });
    const job = await ownerOf(github, "always");
    github.changed(github.item(1), "edited");
    await host.rest(github);
    await until(async () => (await job.get()).status === "failed");
    github.changed(github.item(1), "edited");
    await host.rest(github);
    expect(await job.get()).toMatchObject({ status: "failed", retries: 1 });
  });

  test.each([
    ["approved", ["comment #1", "unlabel #1"]],
    ["rejected", ["comment #1"]],
  ])(
    "sends a draft that waits on a decision to the maintainer, and tells its owner when it is %s",
    async (outcome, actions) => {
      const github = await repositoryWithPull({ draft: true, body: "Drop the old API?" });
      const job = await ownerOf(github, "never", outcome);
      github.label(1, "needs-decision");
      const { path } = await host.inboxItem(`The draft ${github.name}#1`);
      const { preview, hash } = await host.mesh.approvals.get(path);
      expect(preview).toContain("Drop the old API?");
      await (outcome === "approved" ? host.mesh.approvals.sign(path, hash) : host.mesh.approvals.reject(path));
      await job.result();
      await host.rest(github);
      expect(github.actions).toEqual(actions);
    },
  );
});

test.each(["primary", "secondary", "graphql"] as const)(
  "a %s rate limit parks the job until it resets, without using an attempt",
  async (kind) => {
    const github = await repositoryWithPull();
    github.limit = { kind, seconds: 900 };
    github.finishCheck("topic", { log: NETWORK });
    await host.rest(github);
    const parked = (await host.jobs({ statuses: ["parked"] })).filter(({ waits }) =>
      waits[0].name.includes("rate limit"),
    );
    expect(parked).toMatchObject([{ attempt: 1, waits: [{ deadlineMs: host.clock.now() + 901_000 }] }]);
    github.limit = undefined;
    await host.clock.advance(900_000);
    await host.rest(github);
    expect(github.actions).toEqual([]);
    await host.clock.advance(1_000);
    await until(() => github.actions.length > 0);
    expect(github.actions).toEqual(["rerun test"]);
  },
);

describe("a connection", () => {
  test("works as a GitHub App", async () => {
    const github = await repositoryWithPull();
    const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2_048 });
    github.appKey = publicKey.export({ type: "spki", format: "pem" }).toString();
    writeFiles(github.folder, { key: privateKey.export({ type: "pkcs1", format: "pem" }), token: "revoked" });
    const auth = { appId: 1, installationId: 2, privateKey: `file:${github.folder}/key` };
    await connectRepository(host.mesh, { ...github.connection, auth });
    github.finishCheck("topic", { log: NETWORK });
    await host.rest(github);
    expect(github.actions).toEqual(["rerun test"]);
  });

  test("is refused with an error that gives the cause but not the secret", async () => {
    const { connection, folder, token } = await host.repository();
    const refusalOf = (change) =>
      connectRepository(host.mesh, { ...connection, ...change }).catch(({ message }) => message);
    expect(await refusalOf({ auth: { token } })).toMatch(/env:NAME or file:PATH/);
    expect(await refusalOf({ auth: { token } })).not.toContain(token);
    expect(await refusalOf({ auth: { token: `file:${folder}/secret` } })).toMatch(/401: Bad credentials/);
    expect(await refusalOf({ webhookSecret: "env:NO_SUCH_SECRET" })).toMatch(/is not set/);
    expect(await refusalOf({ repository: "acme/.." })).toMatch(/OWNER\/NAME/);
    expect(await refusalOf(fixingBy({ url: connection.apiUrl }, { agent: ["./agent"] }))).toMatch(/absolute path/);
    for (const maintainer of ["nobody", "service:triage", "Public"])
      expect(await refusalOf({ maintainer })).toContain(`no user ${maintainer}`);
  });

  test("cannot be written with a global admin's token, which cannot start triage's jobs either", async () => {
    await host.repository();
    const remote = await connectMesh({ url: host.url, token: (await host.mesh.tokens.create()).token });
    const Any = defineNodeType("heddle.Case", z.looseObject({}));
    const attempts = [
      () => remote.node("Triage/Connections").mergePatch({ repositories: [] }),
      () => remote.node(Any, "Triage/Cases/acme/site/1").create({}),
      () => remote.correlations.publish("acme/site#1", { id: "1", type: "finding" }, { partition: "Triage" }),
      () => remote.access.grant("Triage", "owner", "Admin"),
      () => remote.jobs.enqueueNamed("feature", { artifact: "a", crashes: "never" }, { partition: "Triage" }),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: "AccessDenied" });
    await expect(remote.jobs.enqueueNamed("heddle.github.delivery")).rejects.toMatchObject({ code: "InvalidArgument" });
    await remote.close();
  });

  test("is ignored if someone else created the partition first and wrote it there", async () => {
    const github = await host.repository();
    const { content } = await host.mesh.node("Triage/Connections").get();
    const heddle = await install({ database: "unused" });
    const mesh = await heddle.open();
    await mesh.access.createService("triage");
    await mesh.node(defineNodeType("heddle.Connections", z.looseObject({})), "Triage/Connections").create(content);
    await mesh.access.grant("Triage", "service:triage", "Admin");
    const { path } = await fileFinding(mesh, { key: "k", title: "Disk", text: "", repository: github.name });
    const job = mesh.jobs.at(path.replace("Findings/", "_Job/finding-"));
    await until(async () => (await job.get()).status === "parked");
    expect(github.actions).toEqual([]);
    await expect(connectRepository(mesh, github.connection)).rejects.toThrow("belongs to someone else");
  });

  test("can be created, listed and removed on the command line", async () => {
    const github = await host.repository();
    writeFiles(github.folder, { "settings.jsonc": '{ "gates": ["signed off"], /* none yet */ }' });
    const flags = [
      "--api-url",
      github.url,
      "--access-token",
      "file:token",
      "--webhook-secret",
      "file:secret",
      "--settings",
      "settings.jsonc",
    ];
    const { ended } = host.heddle.startCli(["github", "connect", github.name, ...flags], { cwd: github.folder });
    expect(await ended).toMatchObject({ code: 0, stderr: "" });
    expect((await host.heddle.json("github", "list")).at(-1)).toMatchObject({
      ...github.connection,
      gates: ["signed off"],
    });
    await host.heddle.json("github", "disconnect", github.name);
    github.finishCheck("main", { log: NETWORK });
    await host.rest(github);
    expect(github.actions).toEqual([]);
  });
});

test("a finding is filed once per key, as an issue if possible and otherwise in a person's inbox", async () => {
  const github = await host.repository();
  const file = (key, repository) =>
    fileFinding(host.mesh, { key, title: `Trouble ${key}`, text: "The disk is full.", repository });
  const filed = [await file("a", github.name), await file("a", github.name), await file("b", "acme/unknown")];
  expect(filed.map(({ isNew }) => isNew)).toEqual([true, false, true]);
  await host.inboxItem("Trouble b");
  await until(() => github.actions.length > 0);
  expect(github.actions).toEqual(["open issue #1"]);
});
