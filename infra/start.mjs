// `npm start` runs a demonstration on the sample corpus. `npm start -- COMMAND…` runs that command instead.
import { spawnSync } from "node:child_process";
import { parse, resolve } from "node:path";

const MAIN = resolve("dist/bundle/cli/main.js");

const shown = (args) => args.map((arg) => (/^[\w./:@=-]+$/.test(arg) ? arg : JSON.stringify(arg))).join(" ");

function heddle(args, options) {
  const { status, stdout } = spawnSync(process.execPath, [MAIN, ...args], { stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 1);
  return stdout;
}

function demonstrate(args, options) {
  console.log(`\n$ heddle ${shown(args)}`);
  heddle(args, options);
}

function demonstrateSearch(query, data, options) {
  demonstrate(["search", query, "--limit", "3", ...data], options);
  console.log(`\nSearch for yourself:\n  npm run -s heddle -- ${shown(["search", "your words", ...data])}`);
}

/** Returns a query that is sure to match one of the user's documents. */
function queryFor(data) {
  const listed = heddle(["documents", "--json", ...data], { stdio: ["ignore", "pipe", "inherit"], maxBuffer: 2 ** 30 });
  const indexed = JSON.parse(listed).filter(({ status }) => status === "indexed");
  const [query] = [
    ...indexed.flatMap(({ persons }) => persons.map(({ name }) => name)),
    ...indexed.flatMap(({ paths }) => paths.map((path) => parse(path).name)),
  ];
  return query?.match(/[\p{L}\p{N}]+/gu)?.join(" ");
}

// The host gets the interrupt too. Ignoring it here keeps the prompt from returning before the host has stopped.
process.on("SIGINT", () => {});

const args = process.argv.slice(2);
if (args.length === 0) {
  // Drop the user's settings, so that the sample is not written to their own data folder or servers.
  const inherited = Object.entries(process.env).filter(([name]) => !/^HEDDLE_(?!MODELS$)/.test(name));
  const env = { ...Object.fromEntries(inherited), INIT_CWD: process.cwd() };
  const data = ["--data", ".heddle-sample"];
  demonstrate(["ingest", "packs/generic/corpus", ...data], { env });
  demonstrateSearch("furniture that arrived broken", data, { env });
  const serve = ["serve", "--login", ...data];
  if (process.stdout.isTTY) {
    console.log("\nThe console is starting. Press Ctrl-C to stop it.");
    demonstrate([...serve, "--port", "0"], { env: { ...env, HEDDLE_LOG_LEVEL: "warn" } });
  } else console.log(`\nOpen the console:\n  npm run -s heddle -- ${shown(serve)}`);
} else {
  heddle(args);
  if (args[0] === "ingest" && !args.some((arg) => ["--json", "--help", "-h"].includes(arg))) {
    const data = args.filter((arg, at) => arg.startsWith("--data") || args[at - 1] === "--data");
    const query = queryFor(data);
    if (query) demonstrateSearch(query, data);
  }
}
