import { spawn } from "node:child_process";

import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DatabaseSync } from "@photostructure/sqlite";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { createScratchDatabase } from "../../adapters/kernel/postgres/scratch-database.ts";
import { everyItem, type Mesh, type MeshOptions, openMesh } from "../../adapters/sdk/index.ts";
import { startEventStore } from "./logs.ts";
import { afterwards, scratchFolder } from "./scratch.ts";

export const LOGS = ["SQLite", "EventStoreDB"] as const;

/** PostgreSQL takes PGlite's place when HEDDLE_TEST_POSTGRES_URL names a server. CI runs the specs both ways. */
export const DATABASES = [process.env.HEDDLE_TEST_POSTGRES_URL ? "PostgreSQL" : "PGlite"] as const;

/** A test that runs no query can pass "unused" to skip copying a database. */
type Choice = { log?: (typeof LOGS)[number]; database?: "PGlite" | "PostgreSQL" | "unused" };

export function dataFolder(): string {
  const data = scratchFolder();
  cpSync(process.env.HEDDLE_TEST_EMPTY_DATABASE ?? "", join(data, "read-models"), {
    recursive: true,
    preserveTimestamps: true,
  });
  return data;
}

async function newPostgresDatabase(): Promise<string> {
  const { url, drop } = await createScratchDatabase(process.env.HEDDLE_TEST_POSTGRES_URL ?? "");
  afterwards(drop);
  return url;
}

/** An empty installation of Heddle, which a test uses through the SDK or the CLI. It is removed when the test ends. */
export async function install({ log = "SQLite", database = "PGlite" }: Choice = {}) {
  const server = log === "EventStoreDB" ? await startEventStore() : undefined;
  afterwards(() => server?.stop());
  const newDataFolder = database === "unused" ? scratchFolder : dataFolder;
  const store = {
    data: newDataFolder(),
    eventStoreUrl: server?.url ?? "",
    eventStoreNamespace: server?.freshNamespace(),
    postgresUrl: database === "PostgreSQL" ? await newPostgresDatabase() : "",
  };
  const warnings: string[] = [];

  async function open(options: MeshOptions = {}) {
    const warn = (what, error) => warnings.push(`${what}: ${error}`);
    // Tests leave jobs running, and should not wait long for them.
    const mesh = await openMesh({ ...store, warn, stopGraceMs: 500, ...options });
    afterwards(mesh.close);
    return mesh;
  }

  /** Starts a program on this installation. `ended` resolves whatever its exit code. */
  function start(script: string, args: string[], options: { cwd?: string; env?: object } = {}) {
    const env = {
      ...process.env,
      HEDDLE_DATA: store.data,
      HEDDLE_EVENTSTORE_URL: store.eventStoreUrl,
      HEDDLE_EVENTSTORE_NAMESPACE: store.eventStoreNamespace,
      HEDDLE_POSTGRES_URL: store.postgresUrl,
      ...options.env,
    };
    const child = spawn(process.execPath, [script, ...args], {
      cwd: options.cwd,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]).then(
      ([[code], stdout, stderr]) => ({ code, stdout, stderr }),
    );
    afterwards(() => child.kill("SIGKILL") && ended);
    return { child, ended };
  }

  const startCli = (args: string[], options = {}) => start(packageFile("dist/bundle/cli/main.js"), args, options);
  const cli = (...args: string[]) => startCli(args).ended;

  /** Runs a command that must succeed, and returns its parsed output. */
  async function json(...args: string[]) {
    const { code, stdout, stderr } = await cli(...args, "--json");
    if (code !== 0) throw new Error(`heddle ${args.join(" ")} exited with ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  /** A further host on the same log, which only EventStoreDB allows. */
  const openAnother = (options: MeshOptions = {}) => open({ data: newDataFolder(), ...options });

  return { store, faults: server?.faults, warnings, open, openAnother, start, startCli, cli, json };
}

export async function all<Item>(
  read: (after: string | undefined) => Promise<{ items: readonly Item[]; next?: string }>,
) {
  const items: Item[] = [];
  for await (const item of everyItem(read)) items.push(item);
  return items;
}

export const historyOf = (mesh: Mesh, path: string) => all((after) => mesh.audit.history(path, { after, limit: 1000 }));

export const eventTypesOf = async (mesh: Mesh, path: string) => (await historyOf(mesh, path)).map(({ type }) => type);

/** Runs SQL directly on the log's file, bypassing Heddle. */
export function inLogFile(data: string, sql: string): any[] {
  const database = new DatabaseSync(join(data, "log.sqlite"), { timeout: 5_000 });
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}
