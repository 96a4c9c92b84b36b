import { join } from "node:path";
import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({ title: z.string() }));

let heddle;

beforeAll(async () => {
  heddle = await install();
  await heddle.open({ types: [Note] });
});

test("the CLI creates, patches, copies, moves, finds and deletes nodes", async () => {
  const { json, cli } = heddle;
  await json("node", "create", "acme/a", "Note", '{"title": "one"}', "--details", '{"name": "Plan"}');
  await json("node", "patch", "acme/a", '[{"op": "replace", "path": "/title", "value": "two"}]', "--if-revision", "0");
  expect(await json("node", "copy", "acme/a", "acme/b")).toMatchObject({ copied: 1 });
  expect(await json("node", "move", "acme/b", "acme/c")).toMatchObject({ nodes: 1 });
  expect(await json("node", "delete", "acme/a")).toMatchObject({ nodes: 1 });
  expect(await json("node", "get", "acme/c")).toMatchObject({ name: "Plan", content: { title: "two" } });
  expect((await cli("query", "namespace:acme", "title:two")).stdout).toBe("acme/c  Note  Plan\n");
  expect(await cli("query", "limit:many")).toMatchObject({ code: 2, stderr: expect.stringContaining("        ^") });
});

test("an import reads a file saved on Windows, and reports each line that it refuses", async () => {
  const line = (path: string, content = {}) => JSON.stringify({ path, nodeType: "Note", content });
  const text = `\ufeff${[line("in/é", { title: "a" }), "", "{oops", line("in/2"), line("in/3", { title: "c" })].join("\r\n")}`;
  const folder = scratchFolder({ "good.jsonl": text, "wide.jsonl": Buffer.from(text, "utf16le") });
  const { code, stdout } = await heddle.cli("node", "import", join(folder, "good.jsonl"), "--json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ created: 2, refusals: [{ line: 3 }, { line: 4, path: "in/2" }] });
  expect((await heddle.cli("node", "import", join(folder, "wide.jsonl"))).stderr).toMatch(/cannot be read as UTF-8/);
});
