import { pino, stdTimeFunctions } from "pino";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { isObject } from "../../domain/kernel/json.ts";
import { readSetting } from "../kernel/setting.ts";
import { DEFAULT_LOG_LEVEL, LOG_LEVEL } from "./settings.ts";

/** The part of a pino logger that Heddle uses. Importing pino's own type would force users to have Node's types. */
export type Log = Readonly<
  Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void> & { level: string }
>;

/**
 * Heddle's messages hold only ids. Other errors may quote a document or a secret, so only their stack frames are
 * logged.
 */
function describeError(error: unknown) {
  if (error instanceof HeddleError) return { code: error.code, message: error.message };
  const { name, code, stack, message } = isObject(error) ? error : ({} as Record<string, unknown>);
  const frames = `${stack}`.replace(`${message}`, "").match(/(?<=^ {4}at ).+/gm);
  return { name, code, frames };
}

/** Creates a logger that writes one JSON object per line. Default: to stderr, at `HEDDLE_LOG_LEVEL` or else `info`. */
export const createLog = (
  to: { write(line: string): void } = process.stderr,
  level = readSetting(LOG_LEVEL) ?? DEFAULT_LOG_LEVEL,
): Log =>
  pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { error: describeError },
    },
    to,
  );
