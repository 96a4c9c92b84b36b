import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { inLogFile, install } from "../support/installation.ts";
import { afterwards, range, scratchFolder, until } from "../support/scratch.ts";

const pages = (count: number) => (n: number) => [
  `${n + 1000}.txt`,
  `Log book ${n}. ${"The tide turned at dawn and the crew set sail. ".repeat(count)}`,
];

test("search works from a second terminal while an ingest runs, and an interrupted ingest resumes where it stopped", async () => {
  const heddle = await install();
  const folder = scratchFolder(Object.fromEntries(range(40).map(pages(60))));
  const ingest = heddle.startCli(["ingest", folder]);
  const indexed = () => inLogFile(heddle.store.data, "select 1 from records where type = 'DocumentIndexed'").length;
  await until(() => existsSync(join(heddle.store.data, "host/address.json")) && indexed() > 0);

  const [hit] = await heddle.json("search", "sailors leaving port");
  expect(hit.snippet).toContain("tide");
  expect(indexed()).toBeLessThan(40);

  ingest.child.kill("SIGINT");
  expect(await ingest.ended).toMatchObject({ code: 130, stdout: "" });
  const extracted = inLogFile(heddle.store.data, "select 1 from records where type = 'DocumentExtracted'").length;
  expect(await heddle.json("ingest", folder)).toMatchObject({ documents: 40, parsed: 40 - extracted });
});

test("search and documents show only what the user named by --as can read", async () => {
  const heddle = await install();
  await heddle.json("ingest", scratchFolder({ "notice.txt": "We close on Friday.", "pay.txt": "Ana's salary rises." }));
  await heddle.json("users", "add", "ben");
  const [{ node }] = await heddle.json("documents", "--path", "notice.txt");
  await heddle.json("access", "grant", node, "ben", "Viewer");

  expect(await heddle.json("documents", "--as", "ben")).toMatchObject([{ paths: ["notice.txt"] }]);
  expect(await heddle.json("search", "salary", "--as", "ben")).toMatchObject([{ paths: ["notice.txt"] }]);
});

test("commands are forwarded to an app that hosts the data folder, and a second app cannot open it", async () => {
  const heddle = await install();
  const data = join(scratchFolder(), "a-folder-whose-path-is-too-long-for-a-socket".repeat(3));
  const mesh = await heddle.open({ data });
  const refused = expect(heddle.open({ data })).rejects.toMatchObject({ code: "FolderInUse" });
  const cwd = scratchFolder({ "papers/\u001b[2Jnote.txt": "Red \u001b[31malert\u2028for the harbour master." });
  expect(await heddle.startCli(["ingest", "papers", "--data", data], { cwd }).ended).toMatchObject({
    code: 0,
    stdout: "1 file, 1 document: 1 parsed now, 0 duplicates, 0 unreadable.\n",
  });

  const [{ node }] = (await mesh.documents.list()).items;
  const history = await heddle.json("history", node, "--data", data);
  expect(history[0]).toMatchObject({
    revision: 0,
    type: "DocumentClaimed",
    actor: "service:ingest",
    onBehalfOf: "owner",
  });
  const { stdout } = await heddle.cli("documents", "--text", "--data", data);
  expect(stdout).toContain("harbour master");
  expect(stdout).not.toContain("\u001b");
  await refused;
});

test("the data folder is not ingested, even if it is inside the ingested folder", async () => {
  const cwd = scratchFolder({ "note.txt": "A note." });
  const { stdout } = await (await install()).startCli(["ingest", ".", "--data", "store", "--json"], { cwd }).ended;
  expect(JSON.parse(stdout)).toMatchObject({ files: 1 });
});

test("bad usage exits with 2, and a failure exits with 1 and prints one line", async () => {
  const { cli, open } = await install();
  expect(await cli("search", "x")).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^heddle: There is no data in .*\n$/),
  });
  await open();
  const codes = await Promise.all(
    [
      ["--help"],
      [],
      ["nonsense"],
      ["search"],
      ["search", "x", "--limit", "0"],
      ["ingest", "/no/such/folder"],
      ["history", "a/b"],
    ].map(async (args) => (await cli(...args)).code),
  );
  expect(codes).toEqual([0, 2, 2, 2, 2, 2, 1]);
});

test("when the models cannot be downloaded, ingest says what to do and starts nothing", async () => {
  const heddle = await install();
  const hub = createServer((_, response) => response.writeHead(403).end());
  await once(hub.listen(0, "127.0.0.1"), "listening");
  afterwards(() => hub.close());
  const env = { HEDDLE_MODELS: scratchFolder(), HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` };
  const { code, stderr } = await heddle.startCli(["ingest", scratchFolder({ "a.txt": "a" })], { env }).ended;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/HEDDLE_MODELS/)]);
  expect(await heddle.json("audit", "verify")).toMatchObject({ events: 0 });
});
