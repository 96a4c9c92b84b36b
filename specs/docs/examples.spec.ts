import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { install } from "../support/installation.ts";
import { manualPages } from "../support/manual.ts";
import { scratchFolder } from "../support/scratch.ts";

const pages = ["README.md", ...manualPages];

/** Each example is named after its page and line, so that a compiler error shows where it is. */
const examples = pages.flatMap((page) => {
  const text = readFileSync(packageFile(page), "utf8");
  return Array.from(text.matchAll(/^ *```(?:ts|typescript)\n([\s\S]*?)^ *```/gm), ({ 1: code, index }) => ({
    name: `${page.replaceAll("/", "-")}-line-${text.slice(0, index).split("\n").length}`,
    code,
  }));
});

let project: string;
let compilerErrors: string[];

// A user's project, in which "heddle" is the built package.
beforeAll(async () => {
  const compilerOptions = { strict: true, target: "es2023", module: "nodenext", types: ["node"], skipLibCheck: true };
  project = scratchFolder({
    "package.json": JSON.stringify({ type: "module" }),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "misuse.ts": readFileSync(packageFile("specs/docs/misuse.ts")),
    ...Object.fromEntries(
      readdirSync(packageFile("examples")).map((name) => [name, readFileSync(packageFile("examples", name))]),
    ),
    ...Object.fromEntries(examples.map(({ name, code }) => [`${name}.ts`, code])),
  });
  mkdirSync(join(project, "node_modules"));
  symlinkSync(packageFile("."), join(project, "node_modules/heddle"), "junction");
  for (const name of ["@types", "rxjs"])
    symlinkSync(packageFile(`node_modules/${name}`), join(project, "node_modules", name), "junction");
  const tsc = [packageFile("node_modules/typescript/bin/tsc"), "--pretty", "false"];
  const output = await promisify(execFile)(process.execPath, tsc, { cwd: project }).then(
    () => "",
    (error) => error.stdout || error.message,
  );
  compilerErrors = output.split("\n").filter(Boolean);
});

test("every example compiles, and the compiler rejects each mistake in misuse.ts", () => {
  expect(compilerErrors).toEqual([]);
});

test.each(examples)("the example $name runs", async ({ name }) => {
  const heddle = await install();
  const { code, stderr } = await heddle.start(join(project, `${name}.js`), [], { cwd: scratchFolder() }).ended;
  expect(code === 0 ? "" : `It exited with ${code}. ${stderr}`).toBe("");
});

/** Runs a program in examples/, and returns the lines that it prints. */
async function outputOf(name: string, ...args: string[]) {
  const heddle = await install({ database: "unused" });
  const { code, stdout, stderr } = await heddle.start(join(project, `${name}.js`), args, { cwd: scratchFolder() })
    .ended;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout.split("\n").filter(Boolean);
}

test("ingest-and-search finds a letter by its meaning", async () => {
  const folder = scratchFolder({ "pet.txt": "Our dog ran away last night.", "rent.txt": "The rent is due in May." });
  const [summary, best] = await outputOf("ingest-and-search", folder, "a missing animal");
  expect([summary, best]).toEqual(["2 documents, 2 parsed now", expect.stringMatching(/^pet\.txt /)]);
});

test("wait-for-a-person pays after a restart, and adds up only once", async () => {
  expect(await outputOf("wait-for-a-person")).toEqual([
    "Adding up 3 receipts",
    "The claim is waiting, and the host has stopped",
    "Ana is asked: May Ben have 180 euros?",
    "Paid 180 euros to Ben",
  ]);
});

test("who-changed-what names each editor, with the values before and after", async () => {
  expect(await outputOf("who-changed-what")).toEqual([
    "owner created the supplier",
    "ana changed /content/daysToPay from 30 to 14",
    "ben changed /content/account from CH93 0076 to LT12 1000",
    "At first it was { account: 'CH93 0076', daysToPay: 30 }",
    "The history is intact",
  ]);
});

test("ledger moves money once, and refunds a transfer that is refused", async () => {
  expect(await outputOf("ledger")).toEqual([
    "InsufficientFunds: ana has only 10000 cents.",
    "Opened, Deposited, Sent, Sent, Refunded",
    "ana has 7000 cents",
    "ben has 3000 cents",
  ]);
});
