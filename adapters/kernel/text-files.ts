import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { HeddleError } from "../../domain/kernel/errors.ts";

/** Reads UTF-8 text, without the byte-order mark and carriage returns that editors on Windows add. */
export function readText(path: string): string {
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new HeddleError("InvalidArgument", `${path} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}

/** Reads a JSON file that may have comments and trailing commas. A syntax error is reported with its line. */
export function readJsonc(file: string): unknown {
  if (!existsSync(file)) throw new HeddleError("InvalidArgument", `There is no file ${file}.`);
  const text = readText(file);
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error) return value;
  const line = text.slice(0, error.offset).split("\n").length;
  throw new HeddleError("InvalidArgument", `${file}, line ${line}: ${printParseErrorCode(error.error)}.`);
}

const SECRETS = ["token", "ca", "privateKey", "webhookSecret", "apiKey"];

/** Makes the `file:` references in settings absolute, since the host may run in another folder than the command. */
export const withSecretsFrom = <Settings>(folder: string, settings: unknown): Settings =>
  JSON.parse(JSON.stringify(settings), (name, value) =>
    SECRETS.includes(name) && typeof value === "string"
      ? value.replace(/^file:(.+)/, (_, path) => `file:${resolve(folder, path)}`)
      : value,
  );
