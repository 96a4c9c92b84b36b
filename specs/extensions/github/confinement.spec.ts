import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, createReadStream, existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { findProgram } from "../../../adapters/extensions/bug-fix/program.ts";
import { afterwards, scratchFolder, writeFiles } from "../../support/scratch.ts";
import { approves, askForFix, fixingBy, hasSandbox, openHost, shell } from "./support.ts";

if (!hasSandbox) process.stderr.write("The specs of the agent's sandbox are left out: install bubblewrap.\n");

let host: Awaited<ReturnType<typeof openHost>>;
beforeAll(async () => {
  host = await openHost();
});

function setVariable(name: string, value: string) {
  const before = process.env[name];
  afterwards(() => (before === undefined ? delete process.env[name] : Object.assign(process.env, { [name]: before })));
  process.env[name] = value;
}

/** The file `report` of the change that this agent makes. */
async function reportOf(agent: (github) => object) {
  const github = await host.repository((double) => fixingBy(double, { confinement: undefined, ...agent(double) }));
  github.script = [approves("large"), { model: "small", says: "Hello" }];
  askForFix(github);
  const fix = await host.fixWhere(github, ({ rounds }) => rounds.length > 0);
  expect(fix.rounds[0]).toMatchObject({ outcome: "approved", reasons: "Fine." });
  return github.git.git(["show", `${(await host.fixThatIs(github, "proposed")).pushed}:report`]);
}

/** Tries each given file, socket and port, and reports those that it can reach. */
const REACHES = `
  import { readFile, readdir, writeFile } from "node:fs/promises";
  import { once } from "node:events";
  import { connect } from "node:net";
  const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
  const tries = {
    read: (path) => readFile(path, "utf8").then((text) => text.length > 0),
    list: (path) => readdir(path).then((names) => names.length > 0),
    write: (path) => writeFile(path, "x").then(() => true),
    connect: (address) => once(connect(address), "connect"),
    ask: () => fetch(OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + OPENAI_API_KEY, "content-type": "application/json" },
      body: JSON.stringify({ messages: [] }),
    }).then((answer) => answer.ok),
  };
  const reached = [];
  for (const [name, [how, what]] of Object.entries(JSON.parse(process.argv[2])))
    if (await tries[how](what).catch(() => false)) reached.push(name);
  await writeFile("report", JSON.stringify(reached));
  process.exit();`;

(hasSandbox ? describe : describe.skip)("in bubblewrap", () => {
  async function surroundings() {
    const folder = scratchFolder({ "agent.mjs": REACHES, "notes.txt": "private" });
    const [tcp, unix] = [createServer().listen(0, "127.0.0.1"), createServer().listen(join(folder, "socket"))];
    await Promise.all([once(tcp, "listening"), once(unix, "listening")]);
    const neighbour = spawn("cat", { env: { PATH: process.env.PATH, SECRET: "private" } });
    afterwards(() => [tcp.close(), unix.close(), neighbour.kill()]);
    const { data } = host.heddle.store;
    const targets = (github) => ({
      worktree: ["read", "README.md"],
      proxy: ["ask"],
      "a file beside the agent": ["read", join(folder, "notes.txt")],
      "a new file beside the agent": ["write", join(folder, "new.txt")],
      "the data folder": ["list", data],
      "the log": ["read", join(data, "log.sqlite")],
      "the host's socket": ["connect", JSON.parse(readFileSync(join(data, "host", "address.json"), "utf8")).address],
      "GitHub's token": ["read", join(github.folder, "token")],
      "another process's environment": ["read", `/proc/${neighbour.pid}/environ`],
      "a local socket": ["connect", unix.address()],
      "a loopback port": ["connect", { host: "127.0.0.1", port: tcp.address().port }],
    });
    const agentFor = (github) => [process.execPath, join(folder, "agent.mjs"), JSON.stringify(targets(github))];
    return { folder, data, targets, agentFor };
  }

  test("by default an agent can reach only its worktree and the model proxy, unlike an unconfined one", async () => {
    const { folder, targets, agentFor } = await surroundings();
    const confined = await reportOf((github) => ({ agent: agentFor(github) }));
    // It may write to a temporary folder of its own, which is not the host's.
    expect(JSON.parse(confined).filter((name) => name !== "a new file beside the agent")).toEqual([
      "worktree",
      "proxy",
    ]);
    expect(existsSync(join(folder, "new.txt"))).toBe(false);

    const unconfined = await reportOf((github) => ({ agent: agentFor(github), confinement: "own" }));
    expect(JSON.parse(unconfined)).toEqual(Object.keys(targets({ folder })));
  });

  test("agentPaths are read-only, and show neither the data folder nor a secret", async () => {
    const { folder, data, agentFor } = await surroundings();
    const report = await reportOf((github) => ({ agent: agentFor(github), agentPaths: [folder, data, github.folder] }));
    expect(JSON.parse(report)).toEqual(["worktree", "proxy", "a file beside the agent", "a local socket"]);
  });

  test("an agent gets none of the host's variables or capabilities, and no file just because an argument names it", async () => {
    setVariable("HEDDLE_SPEC_SECRET", "private");
    const file = join(scratchFolder({ secret: "private" }), "secret");
    const script = `{ cat /proc/$$/environ /proc/$PPID/environ "$1" | grep -ac private; grep CapEff /proc/self/status; git log --oneline | wc -l; } > report`;
    expect((await reportOf(() => shell(script, file))).split("\n")).toEqual(["0", "CapEff:\t0000000000000000", "1"]);
  });

  test("an agent that npm has installed finds its packages", async () => {
    const folder = scratchFolder({
      "lib/node_modules/agent/main.js": `#!${process.execPath}\nrequire("fs").writeFileSync("report", require("word"));`,
      "lib/node_modules/word/index.js": 'module.exports = "found";',
    });
    chmodSync(join(folder, "lib/node_modules/agent/main.js"), 0o755);
    symlinkSync("lib/node_modules/agent/main.js", join(folder, "installed-agent"));
    setVariable("PATH", [folder, process.env.PATH].join(delimiter));
    expect(await reportOf(() => ({ agent: ["installed-agent"] }))).toBe("found");
  });

  test("killing the host ends all of an agent's processes, even those in their own session", async () => {
    const [worktree, home] = [scratchFolder(), scratchFolder()];
    execFileSync("mkfifo", [join(worktree, "pipe")]);
    const agent = ["sh", "-c", "setsid sh -c 'echo up; sleep 600' > pipe & wait"];
    const sandbox = { worktree, home, port: 7000, shown: [], hidden: [] };
    const script = `import { runConfined } from "${new URL("../../../dist/adapters/extensions/bug-fix/sandbox.js", import.meta.url)}";
      await runConfined(...${JSON.stringify([agent, sandbox, { folder: worktree, env: {}, prompt: "" }])}, () => {});`;
    const killed = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "inherit" });
    const heldByAgent = createReadStream(join(worktree, "pipe"));
    await once(heldByAgent, "data");
    killed.kill("SIGKILL");
    await once(heldByAgent, "end");
    expect(heldByAgent.bytesRead).toBe("up\n".length);
  });
});

test("agentPaths are refused for an agent that confines itself", async () => {
  const fixing = { confinement: "own", agentPaths: [scratchFolder()] };
  await expect(host.repository((double) => fixingBy(double, fixing))).rejects.toThrow(
    "fixing.agentPaths has no effect",
  );
});

describe.each([
  ["is missing", undefined, "is not on the PATH"],
  [
    "is refused its namespaces",
    "#!/bin/sh\necho 'No permissions to create new namespace' >&2; exit 1",
    "No permissions",
  ],
])("where bubblewrap %s", (_, bubblewrap, cause) => {
  beforeEach(() => {
    const folder = scratchFolder();
    for (const name of ["git", "sh"]) symlinkSync(findProgram(name), join(folder, name));
    if (bubblewrap) {
      writeFiles(folder, { bwrap: bubblewrap });
      chmodSync(join(folder, "bwrap"), 0o755);
    }
    setVariable("PATH", folder);
  });

  test("the agent does not start, and its fix continues once confinement is set to own", async () => {
    const mark = join(scratchFolder(), "started");
    const agent = { ...shell('echo x > "$1"; echo x > a', mark), confinement: undefined };
    const github = await host.repository((double) => fixingBy(double, agent));
    github.script = [approves("large")];
    askForFix(github);
    await host.inboxItem(cause);
    const [job] = await host.jobs({ statuses: ["failed"] });
    expect(job.failure.message).toMatch(/^The agent was not started, because it cannot be confined on this host\./);
    expect([existsSync(mark), github.actions]).toEqual([false, []]);

    const { auth, webhookSecret, fixing } = github.connection;
    writeFiles(github.folder, { "settings.json": JSON.stringify({ fixing }) });
    await host.heddle.json(
      ...["github", "connect", github.name, "--api-url", github.url, "--access-token", auth.token],
      ...[
        "--webhook-secret",
        webhookSecret,
        "--settings",
        join(github.folder, "settings.json"),
        "--confinement",
        "own",
      ],
    );
    await host.heddle.json("jobs", "retry", job.path);
    await host.fixThatIs(github, "proposed");
    expect(existsSync(mark)).toBe(true);
  });

  test("doctor reports the problem", async () => {
    const { stdout } = await host.heddle.startCli(["doctor", "--json"], { env: { PATH: process.env.PATH } }).ended;
    expect(JSON.parse(stdout).checks.find(({ check }) => check === "agent sandbox")).toMatchObject({
      status: "warning",
      detail: expect.stringContaining(cause),
    });
  });
});
