import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Compiled, Diagnostic } from "../../../domain/extensions/dynamic-type/release.ts";
import { HeddleError, requirePackages, workerFile } from "../../kernel/public.ts";

const STAGE_MS_MAX = 60_000;
const TRIAL_HEAP_MB = 256;
const DIAGNOSTICS_MAX = 50;
const DIAGNOSTIC_LENGTH_MAX = 1_000;

const packageFolder = (name: string, from: string): string =>
  dirname(createRequire(from).resolve(`${name}/package.json`));

/** Returns the native binary, because a timeout would kill only the wrapper script. */
function compilerFile(): string {
  requirePackages("Compiling a node type", "typescript");
  const typescript = join(packageFolder("typescript", import.meta.url), "package.json");
  return join(packageFolder(`@typescript/typescript-${process.platform}-${process.arch}`, typescript), "lib", "tsc");
}

const projectOf = (zodFolder: string) => ({
  compilerOptions: {
    target: "es2023",
    lib: ["es2023"],
    module: "commonjs",
    moduleResolution: "bundler",
    types: [],
    paths: { zod: [join(zodFolder, "index.d.cts")] },
    strict: true,
    skipLibCheck: true,
    noEmitOnError: true,
    pretty: false,
  },
  files: ["type.ts"],
});

type Stage = Readonly<{ name: string; file: string; args: readonly string[]; input?: string }>;

/** Returns the errors that the stage reports about the source. */
function run({ name, file, args, input }: Stage, cwd: string, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd, signal, timeout: STAGE_MS_MAX, killSignal: "SIGKILL", maxBuffer: 64_000_000 } as const;
    const child = execFile(file, args, options, (error, stdout, stderr) => {
      if (!error || (stdout && typeof error.code === "number")) return resolve(stdout);
      const why = error.killed ? `it took more than ${STAGE_MS_MAX} ms` : stderr.trim() || error.message;
      reject(new HeddleError("Unavailable", `The stage "${name}" reached no verdict: ${why}`));
    });
    // A child that dies early is reported above.
    child.stdin?.on("error", () => {}).end(input);
  });
}

function diagnosticOf(entry: string): Diagnostic {
  const [, line, column, code, message] = /^type\.ts\((\d+),(\d+)\): error (TS\d+): (.*)/s.exec(entry) ?? [];
  const text = (message ?? entry).slice(0, DIAGNOSTIC_LENGTH_MAX);
  return code ? { message: text, code, line: Number(line), column: Number(column) } : { message: text };
}

/** Checks types with the real compiler, and then tries loading its output. */
export async function compile(source: string, signal: AbortSignal): Promise<Compiled> {
  const folder = await mkdtemp(join(tmpdir(), "heddle-type-"));
  try {
    await writeFile(join(folder, "type.ts"), source);
    await writeFile(join(folder, "tsconfig.json"), JSON.stringify(projectOf(packageFolder("zod", import.meta.url))));
    const errors = await run({ name: "check", file: compilerFile(), args: ["--project", "."] }, folder, signal);
    // A diagnostic continues on the indented lines below it.
    if (errors)
      return {
        diagnostics: errors
          .trim()
          .split(/\r?\n(?! )/, DIAGNOSTICS_MAX)
          .map(diagnosticOf),
      };
    const code = await readFile(join(folder, "type.js"), "utf8");
    const args = [`--max-old-space-size=${TRIAL_HEAP_MB}`, workerFile("extensions/compiler/trial.js")];
    const fault = await run({ name: "load", file: process.execPath, args, input: code }, folder, signal);
    return fault ? { diagnostics: [diagnosticOf(fault)] } : { code, diagnostics: [] };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
