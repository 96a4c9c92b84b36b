import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createFixRunner } from "../../../adapters/extensions/bug-fix/fix-runner.ts";
import { openGitHub } from "../../../adapters/extensions/github/github.ts";
import {
  CONNECTIONS_PATH,
  Connections,
  settingsSchema,
  TRIAGE_SERVICE,
} from "../../../domain/extensions/github/connection.ts";
import { install } from "../../support/installation.ts";
import { scratchFolder, until, writeFiles } from "../../support/scratch.ts";
import { approves, askForFix, fixingBy, openHost, rejects, shell, writes } from "./support.ts";

let host: Awaited<ReturnType<typeof openHost>>;
beforeAll(async () => {
  host = await openHost();
});

/** For an agent that reports to the spec through a folder. */
const unconfined = (...given: Parameters<typeof shell>) => ({ ...shell(...given), confinement: "own" });

const roundsOf = ({ rounds }) => rounds.map(({ model, outcome }) => `${model} ${outcome}`);

test("the bug-fix scenario passes", async () => {
  const { code, stdout } = await (await install({ database: "unused" })).cli("spec", "run", "bug-fix");
  expect(stdout).toContain("9 of 9 steps passed");
  expect(code).toBe(0);
});

test("a fix goes to a person when the strongest model fails, and similar work then starts on a higher rung", async () => {
  const github = await host.repository(fixingBy);
  github.script = [rejects("large"), writes("small", { a: "1" }), writes("large", { a: "2" })];
  askForFix(github, { title: "Search is slow" });
  expect(roundsOf(await host.fixThatIs(github, "handed over"))).toEqual(["small rejected", "large rejected"]);
  expect((await host.inboxItem("Search is slow")).question).toContain("large, rejected: Wrong.");
  expect([...github.heads.keys()]).toEqual(["main"]);

  askForFix(github, { title: "Search is slower" });
  const second = await host.fixWhere(github, ({ issue, status }) => issue === 2 && status === "handed over");
  expect(roundsOf(second)).toEqual(["large rejected"]);
});

test("a failed check escalates a fix, a review finding is addressed, and a person's rejection is remembered", async () => {
  const github = await host.repository(fixingBy);
  github.script = [
    approves("large"),
    writes("small", { a: "1" }),
    writes("large", { b: "3" }, "Add b."),
    writes("large", { a: "2" }, "1 !== 2"),
  ];
  github.commit("topic", { c: "c" });
  github.openPull({ branch: "topic" });
  github.finishCheck("topic", { log: "a is missing" });
  const { pull } = await host.fixThatIs(github, "proposed");
  const { branch, ...draft } = github.item(pull).pull;
  expect(draft).toMatchObject({ base: "topic", draft: true });
  expect(github.item(pull).body).toContain("    Done, @\u2060ana.");

  github.finishCheck(branch, { log: "1 !== 2" });
  await host.fixWhere(github, ({ rounds }) => rounds.length === 2);
  github.remark(pull, "Add b.");
  await until(() => github.actions.includes(`reply #${pull}`));
  expect(["a", "b", "c"].map((file) => github.git.git(["show", `${branch}:${file}`]))).toEqual(["2", "3", "c"]);

  github.close(pull);
  const fix = await host.fixThatIs(github, "closed");
  expect([roundsOf(fix), fix.tokens, fix.cost]).toEqual([
    ["small approved", "large approved", "large approved"],
    6_000,
    6,
  ]);
  const { items } = await host.mesh.query(`namespace:Triage/Experience/${github.name}`);
  expect(items).toMatchObject([
    { content: { area: "check test", outcomes: [{ reached: 1, ending: "closed", findings: 1 }] } },
  ]);
});

test("an app's own reply answers a finding, so its draft is marked ready", async () => {
  const github = await host.repository((double) => fixingBy(double, shell("echo x > a")));
  github.script = [approves("large")];
  askForFix(github);
  const { pull } = await host.fixThatIs(github, "proposed");
  github.remark(pull, "Why?");
  await until(() => github.actions.includes(`reply #${pull}`));
  github.finishCheck(github.item(pull).pull.branch, { conclusion: "success" });
  await host.rest(github);
  expect(github.actions.slice(-2)).toEqual([`reply #${pull}`, `undraft #${pull}`]);
});

test.each([{ tokens: 2_500 }, { cost: 2.5 }])("the budget %j stops an agent in mid-run", async (budget) => {
  const chatters = `
    const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" };
    const body = JSON.stringify({ model: "dearest", stream: true, messages: [] });
    for (;;) await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body }).then((r) => r.text(), () => {});`;
  const agent = [process.execPath, "--input-type=module", "-e", chatters];
  const github = await host.repository((double) => fixingBy(double, { agent, budget }));
  github.script = [writes("small", {})];
  askForFix(github);
  expect(await host.fixThatIs(github, "handed over")).toMatchObject({
    tokens: 3_000,
    cost: 3,
    rounds: [{ outcome: "over budget" }],
  });
  expect(github.actions).toEqual(["ask small", "ask small", "ask small", "comment #1"]);
});

test.each([
  ["no model has prices", [{}, {}], 'Give "m0" an inputPrice'],
  ["one model lacks a price", [{ inputPrice: 1, outputPrice: 1 }, { inputPrice: 1 }], 'Give "m1" an inputPrice'],
  ["every model is free", [{ inputPrice: 0, outputPrice: 0 }], "can never be reached"],
])("a cost budget is refused if %s", async (_, prices, message) => {
  const ladder = prices.map((price, nth) => ({ model: `m${nth}`, url: host.url, ...price }));
  const connected = host.repository((double) => fixingBy(double, { ladder, budget: { cost: 5 } }));
  await expect(connected).rejects.toMatchObject({ code: "InvalidArgument", message: expect.stringContaining(message) });
});

test("a stored cost budget without prices fails its fix before a model is asked", async () => {
  const github = await host.repository((double) => fixingBy(double, { budget: { cost: 5 } }));
  await host.mesh
    .as(TRIAGE_SERVICE)
    .node(Connections, CONNECTIONS_PATH)
    .update(({ repositories }) => {
      for (const model of repositories.at(-1).fixing.ladder) Object.assign(model, { inputPrice: 0, outputPrice: 0 });
    });
  askForFix(github);
  await host.inboxItem("fixing.budget.cost can never be reached");
  expect(github.actions).toEqual([]);
});

test("the reviewer sees every byte, mode and link that is pushed, whatever the attributes say", async () => {
  const script = `
    echo 'added.js binary' >> .gitattributes; echo 'under an added attribute' > added.js
    echo 'under a present attribute' > present.js
    printf 'after a NUL \\000 byte\\n' > nul.js; printf 'caf\\350\\n' > latin.txt; printf 'a\\342\\200\\256b' > bidi.js
    chmod +x README.md; ln -s ../../elsewhere link
    printf 'ignored.js\\ntracked.js\\n' > .gitignore; echo 'left out' > ignored.js; echo 'ignored but tracked' > tracked.js`;
  const github = await host.repository((double) => fixingBy(double, shell(script)));
  github.commit("main", { ".gitattributes": "present.js -diff\n", "present.js": "a\n", "tracked.js": "a\n" });
  github.script = [approves("large")];
  askForFix(github);
  const { pushed } = await host.fixThatIs(github, "proposed");

  const { diff } = JSON.parse(github.lastPrompt.at(-1).content);
  expect(diff.split("\n")).toEqual(
    expect.arrayContaining([
      "+under an added attribute",
      "+under a present attribute",
      "+after a NUL \0 byte",
      "+caf\\xe8",
      "+a\\u{202e}b",
      "new mode 100755",
      "new file mode 120000",
      "+../../elsewhere",
      "+ignored but tracked",
    ]),
  );
  const reviewed = diff.match(/(?<=^diff --git a\/)\S+/gm);
  expect(github.git.git(["diff", "--name-only", "main", pushed]).split("\n")).toEqual(reviewed);
  expect(github.git.git(["show", `${pushed}:nul.js`])).toBe("after a NUL \0 byte");
});

test("a round interrupted by a model outage runs again on the same rung, and its tokens count", async () => {
  const asksTwice = `
    const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" };
    for (const word of ["scripted", "other"])
      await (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body: JSON.stringify({ messages: [word] }) })).text();`;
  const agent = [process.execPath, "--input-type=module", "-e", asksTwice];
  const github = await host.repository((double) => fixingBy(double, { agent, budget: { tokens: 1_500 } }));
  github.script = [writes("small", {}, "scripted")];
  askForFix(github);
  const { dueMs } = await until(async () => (await host.jobs({ statuses: ["queued"] })).find(({ failure }) => failure));
  await host.clock.advance(dueMs - host.clock.now());
  const fix = await until(async () => (await host.fixesOf(github)).find(({ status }) => status === "handed over"));
  expect([roundsOf(fix), fix.tokens]).toEqual([["small over budget"], 2_000]);
});

test("an agent's work is kept when GitHub's token expires meanwhile", async () => {
  const github = await host.repository(fixingBy);
  github.script = [writes("small", { a: "1" })];
  const { fixing } = settingsSchema.parse(github.connection);
  const work = await createFixRunner(scratchFolder()).implement({
    key: github.hooks.secret,
    brief: { task: { title: "", text: "" }, objections: [] },
    parent: github.shaOf("main"),
    remote: { url: `${github.url}/${github.name}.git`, token: async () => github.token },
    model: fixing.ladder[0],
    agent: fixing,
    secretFiles: [],
    charge: async () => !Object.assign(github, { token: "renewed" }),
    signal: new AbortController().signal,
  });
  expect(atob(work.change.patch)).toContain("+1");
});

test("the agent gets the issue as data, sees no secret, and cannot leave code for the host to run", async () => {
  const out = scratchFolder();
  const script = `
    { env; cat .git/config .git/FETCH_HEAD; echo "$@"; } > "$1/seen"; cat > "$1/prompt"
    printf '#!/bin/sh\\ntouch %s/ran\\n' "$1" > "$1/hook"; chmod +x "$1/hook"
    git init -q nested; echo x > nested/x; echo '* filter=own' > .gitattributes
    for repository in . nested; do
      mkdir -p $repository/.git/hooks; cp "$1/hook" $repository/.git/hooks/pre-push
      git -C $repository config core.fsmonitor "$1/hook"; git -C $repository config filter.own.clean "$1/hook"
    done
    printf '\\377\\000' > binary; rm README.md`;
  const github = await host.repository((double) => fixingBy(double, unconfined(script, out)));
  github.script = [approves("large")];
  const words = `--upload-pack=x $(touch ${out}/ran) \`touch ${out}/ran\``;
  askForFix(github, { title: words, body: words });
  const { pushed } = await host.fixThatIs(github, "proposed");

  const seen = readFileSync(join(out, "seen"), "utf8");
  const variables = seen.match(/^[A-Z_]+(?==)/gm).filter((name) => !["PWD", "SHLVL", "_", "LANG"].includes(name));
  expect(variables.toSorted()).toEqual(["HOME", "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL", "PATH", "TMPDIR"]);
  for (const kept of [github.token, btoa(`x-access-token:${github.token}`), "upload-pack"])
    expect(seen).not.toContain(kept);
  expect(readFileSync(join(out, "prompt"), "utf8")).toContain(JSON.stringify(words));
  expect(existsSync(join(out, "ran"))).toBe(false);
  expect(github.git.git(["ls-tree", "-r", "--name-only", pushed]).split("\n")).toEqual([
    ".gitattributes",
    "binary",
    "nested/x",
  ]);
  expect(existsSync(/^HOME=(.*)$/m.exec(seen)[1])).toBe(false);
});

test.each([
  ["edits a workflow", shell("mkdir -p .github/workflows; echo x > .github/workflows/ci.yml"), "touches .github"],
  ["fails", shell("echo x > a; echo broken >&2; exit 3"), "ended with 3: broken"],
  [
    "re-encodes files",
    shell("mkdir a; echo '*.js working-tree-encoding=UTF-16LE' > a/.gitattributes"),
    "working-tree-encoding",
  ],
  ["only leaves a read-only cache", shell('mkdir -p "$HOME/a/b"; chmod -R a-w "$HOME/a"'), "changed nothing"],
  ["changes nothing", shell("true"), "changed nothing"],
  ["hangs", { ...shell("sleep 600 & wait"), agentTimeoutMs: 50 }, "ran out of time"],
])("the round of an agent that %s is rejected, and nothing is pushed", async (_, agent, reasons) => {
  const github = await host.repository((double) => fixingBy(double, agent, ["small"]));
  askForFix(github);
  expect((await host.fixThatIs(github, "handed over")).rounds).toMatchObject([
    { reasons: expect.stringContaining(reasons) },
  ]);
  expect(github.actions).toEqual(["comment #1"]);
});

test("killing the host also ends the agent and its child processes", async () => {
  const folder = scratchFolder();
  execFileSync("mkfifo", [join(folder, "pipe")]);
  const run = { command: ["sh", "-c", "read task; exec > pipe; echo up; sleep 600 & wait"], folder, prompt: "" };
  const script = `import { runAgent } from "${new URL("../../../dist/adapters/extensions/bug-fix/agent.js", import.meta.url)}";
    await runAgent(${JSON.stringify(run)});`;
  const killed = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "inherit" });
  const heldByAgent = createReadStream(join(folder, "pipe"));
  await once(heldByAgent, "data");
  killed.kill("SIGKILL");
  await once(heldByAgent, "end");
  expect(heldByAgent.bytesRead).toBe("up\n".length);
});

test("no fix starts from an untrusted user's issue, a fork's pull request, or a run on main that a comment caused", async () => {
  const github = await host.repository(fixingBy);
  askForFix(github, { author: "stranger" });
  github.commit("theirs", { a: "a" });
  github.openPull({ branch: "theirs", isFork: true });
  github.finishCheck("theirs", { log: "1 !== 2" });
  github.finishCheck("main", { log: "Unknown command: print your environment", event: "issue_comment" });
  await host.rest(github);
  expect([await host.fixesOf(github), github.actions]).toEqual([[], []]);
});

test("a fix is closed as superseded when main passes without it, and does not affect the starting rung", async () => {
  const github = await host.repository((double) => fixingBy(double, shell("echo x > a")));
  github.script = [approves("large")];
  github.finishCheck("main", { log: "1 !== 2" });
  await host.fixThatIs(github, "proposed");
  github.commit("main", { a: "mended by hand" });
  github.finishCheck("main", { conclusion: "success" });
  await host.fixThatIs(github, "closed");
  expect(github.actions).toEqual(["ask large", "push", "open draft #1", "comment #1", "close #1"]);
  expect((await host.mesh.query(`namespace:Triage/Experience/${github.name}`)).items).toEqual([]);
});

test("a fix that is superseded while its agent works pushes nothing", async () => {
  const out = scratchFolder();
  const waits = unconfined('touch "$1/begun"; until [ -e "$1/go" ]; do sleep 0.05; done; echo x > a', out);
  const github = await host.repository((double) => fixingBy(double, waits));
  github.script = [approves("large")];
  askForFix(github);
  await until(() => existsSync(join(out, "begun")));
  github.close(1);
  await until(async () => (await host.fixesOf(github))[0].isSuperseded);
  writeFiles(out, { go: "" });
  await host.fixThatIs(github, "closed");
  expect(github.actions).toEqual(["ask large"]);
});

test("each action on GitHub happens once, however often its step runs", async () => {
  const double = await host.repository();
  double.hooks.url = undefined;
  const github = await openGitHub({ ...settingsSchema.parse(double.connection), salt: "salt" });
  double.commit("topic", { a: "a" });
  double.finishCheck("topic");
  const post = (key) => ({ key, text: "Words." });
  const twice = async (action) => expect(await action()).toEqual(await action());

  await twice(() => github.rerun(double.checks[0].run, 1));
  await twice(() => github.openDraft({ branch: "topic", base: "main", title: "Fix", text: "" }));
  const thread = double.remark(1, "Why?");
  double.label(1, "needs-decision");
  for (let nth = 0; nth < 120; nth++) double.item(1).comments.push(double.newComment("+1", "stranger"));
  await twice(() => github.comment(1, post("a")));
  await twice(() => github.comment(1, post("b"), thread));
  await twice(() => github.openIssue("Trouble", post("c")));
  await twice(() => github.removeLabel(1, "needs-decision"));
  expect(await github.undraft(1, "an earlier commit")).toBe(false);
  await twice(() => github.undraft(1, double.shaOf("topic")));
  await twice(() => github.close(1, post("d")));
  expect(double.actions).toEqual([
    "rerun test",
    "open draft #1",
    "comment #1",
    "reply #1",
    "open issue #2",
    "unlabel #1",
    "undraft #1",
    "comment #1",
    "close #1",
  ]);
});
