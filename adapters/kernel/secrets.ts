import { readFile } from "node:fs/promises";
import { HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import { parseArgument } from "../../domain/kernel/parse-argument.ts";
import { secretReference } from "../../domain/kernel/secret-reference.ts";
import type { Setting } from "./setting.ts";

export const SHARED_SECRET: Setting = {
  name: "HEDDLE_SECRET_NAME",
  topic: "Secrets",
  meaning: "A secret, such as a container's credential or a file's password, under any `NAME` that you choose.",
  details:
    "A global admin who calls over HTTP can refer to it as `env:HEDDLE_SECRET_NAME`, and to no other variable or file. " +
    "The host's own settings and code can refer to any secret as `env:VARIABLE` or `file:PATH`.",
};

/**
 * Reads the secret that an `env:NAME` or `file:PATH` reference names, and trims it. Nothing is cached, so a rotated
 * secret needs no restart.
 */
export async function readSecret(reference: string): Promise<string> {
  parseArgument(secretReference, reference, "The credential");
  const place = reference.slice(reference.indexOf(":") + 1);
  const kept = reference.startsWith("env:")
    ? process.env[place]
    : await readFile(place, "utf8").catch((error) => {
        throw new HeddleError("Unavailable", `Cannot read the secret ${reference}. ${messageOf(error)}`);
      });
  const secret = kept?.trim();
  if (!secret) throw new HeddleError("Unavailable", `The secret ${reference} is not set on this host.`);
  return secret;
}
