import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { FinalError } from "../../kernel/public.ts";

/** A program and its arguments. */
export type Command = readonly [string, ...string[]];

const INTERPRETER = /^(?:node|nodejs|bun|deno|(?:ba|da|z)?sh|python|ruby|perl|php|java)[\d.]*$/;

function isFile(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Skips relative folders on the PATH, because they would resolve to files in the repository. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const candidates = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  return candidates.find((path) => isFile(path, constants.X_OK));
}

export function requireAgent(name: string): string {
  const program = findProgram(name);
  if (program) return program;
  throw new FinalError(`The agent ${name} cannot be started: this host has no such program.`);
}

/** The npm packages or the Python environment that a file was installed with. */
function installationOf(file: string): readonly string[] {
  const packages = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
  if (packages) return [packages];
  const environment = dirname(dirname(file));
  return existsSync(join(environment, "pyvenv.cfg")) ? [environment] : [];
}

/** The paths that a program needs: its file, its script if it is an interpreter, and their installations. */
export function pathsOfProgram(program: string, args: readonly string[]): readonly string[] {
  const script = INTERPRETER.test(basename(program)) ? args.find((arg) => !arg.startsWith("-")) : undefined;
  const files = script && isAbsolute(script) && isFile(script, constants.R_OK) ? [program, script] : [program];
  return files.flatMap((file) => [file, ...installationOf(file), ...installationOf(realpathSync(file))]);
}
