// Installs and builds a checkout if that is needed, and otherwise exits quickly and silently. It runs before
// anything has been installed, so it uses nothing but Node. Its output goes to stderr, leaving stdout to the command.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// npm writes this file at the end of every installation.
const INSTALLED = "node_modules/.package-lock.json";
const BUILT = "dist/.built";

const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

function npm(...args) {
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// npm calls this as `prepare` at the end of its own installation, for example from a git URL.
const isInstalling = process.env.npm_lifecycle_event === "prepare" && existsSync("node_modules/esbuild");
const isStale = changedAt(INSTALLED) < changedAt("package-lock.json") || !existsSync("node_modules/esbuild");
if (isStale && !isInstalling) {
  console.error("Installing dependencies…");
  // None of them needs its install script, and the build needs the development ones whatever NODE_ENV says.
  npm("install", "--no-save", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund");
  utimesSync(INSTALLED, new Date(), new Date());
}

const sources = ["domain", "projections", "services", "adapters"].flatMap((layer) =>
  readdirSync(layer, { recursive: true }).map((name) => join(layer, name)),
);
if ([INSTALLED, "tsconfig.json", "infra/bundle.mjs", ...sources].some((path) => changedAt(path) > changedAt(BUILT))) {
  console.error("Building…");
  npm("run", "--silent", "build");
  writeFileSync(BUILT, "");
}
