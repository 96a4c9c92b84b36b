import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { install } from "../support/installation.ts";

test("the client imports only libraries that run in a browser, and no other adapter", () => {
  const [files, packages] = [new Set([packageFile("dist/adapters/client/index.js")]), new Set<string>()];
  for (const file of files) {
    const source = readFileSync(file, "utf8");
    expect(`${file} ${source.match(/\b(?:process\.env|Buffer\.|require\()/)}`).toBe(`${file} null`);
    for (const [, name] of source.matchAll(/(?:\bfrom |^import |\bimport\()"([^"]+)"[;)]/gm)) {
      if (name.startsWith(".")) files.add(join(dirname(file), name));
      else packages.add(name);
    }
  }
  expect([...packages].sort()).toEqual([
    "eventsource-parser",
    "fast-json-patch",
    "immer",
    "lru-cache",
    "p-limit",
    "rxjs",
    "uuid",
    "zod",
  ]);
  expect(
    [...files].filter((file) => /dist\/adapters\/(?!client\/|http\/(?:operations\/|protocol))/.test(file)),
  ).toEqual([]);
});

test("heddle serve prints a link, can be managed remotely with the same commands, and stops cleanly", async () => {
  const heddle = await install({ database: "unused" });
  const env = { HEDDLE_PUBLIC_URL: "", HEDDLE_ROLE: "" }; // Empty counts as not set.
  const { child, ended } = heddle.startCli(["serve", "--port", "0", "--json"], { env });
  const [printed] = await once(child.stdout, "data");
  const { url, link } = JSON.parse(printed);
  expect((await fetch(link, { redirect: "manual" })).status).toBe(303);
  const [{ token }, login] = await Promise.all([heddle.json("tokens", "create"), heddle.json("login")]);
  expect(login.link).toContain(`${url}/auth/link?`);

  const remotely = (...args: string[]) =>
    heddle.startCli(args, { env: { HEDDLE_URL: url, HEDDLE_TOKEN: token } }).ended;
  expect(await remotely("users", "add", "ana")).toMatchObject({ code: 0 });
  const [history, ...refused] = await Promise.all([
    remotely("history", "Admin/_Identity/ana", "--json"),
    remotely("tokens", "create", "--as", "ana"),
    remotely("ingest", "."),
  ]);
  expect(JSON.parse(history.stdout)).toMatchObject([{ type: "IdentityCreated", actor: "owner" }]);
  for (const answer of refused)
    expect(answer).toMatchObject({ code: 1, stderr: expect.stringContaining("on the host") });

  child.kill("SIGTERM");
  const { code, stderr } = await ended;
  const messages = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).msg);
  expect([code, messages]).toEqual([0, expect.arrayContaining(["Listening", "Signed in", "Stopping"])]);
});
