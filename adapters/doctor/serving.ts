import { once } from "node:events";
import { createServer } from "node:net";
import { hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { oidcOptions, portNumber, ROLES } from "../cli/serve.ts";
import { createLog } from "../http/log.ts";
import { ADDRESS, DEFAULT_ADDRESS, DEFAULT_PORT, DEFAULT_ROLE, PORT, PUBLIC_URL, ROLE } from "../http/settings.ts";
import { readSetting } from "../kernel/setting.ts";
import { broken, type Check, check, inTime, ok, type Verdict, warning } from "./check.ts";

function examineRole(isShared: boolean): Verdict {
  const role = readSetting(ROLE) ?? DEFAULT_ROLE;
  if (!ROLES.some((known) => known === role)) throw new Error("HEDDLE_ROLE is not a known role.");
  if (role !== "api" || isShared) return ok(role);
  return broken(
    "A host with the role api runs no jobs, so it needs a cluster.",
    "Set HEDDLE_EVENTSTORE_URL, or unset HEDDLE_ROLE.",
  );
}

async function examinePort(isHosted: boolean): Promise<Verdict> {
  const host = readSetting(ADDRESS) ?? DEFAULT_ADDRESS;
  const port = portNumber(readSetting(PORT) ?? `${DEFAULT_PORT}`);
  if (isHosted) return ok("The port is not checked while a host is running.");
  const server = createServer();
  try {
    await once(server.listen({ port, host }), "listening");
    return ok(`heddle serve can listen on ${host}, port ${port}.`);
  } catch (error) {
    if (!hasCode(error, "EADDRINUSE")) throw error;
    return warning(`Port ${port} is in use.`, "Choose another port with --port or HEDDLE_PORT.");
  } finally {
    server.close();
  }
}

async function examineProvider(): Promise<Verdict> {
  const options = oidcOptions();
  if (!options) return ok("Users sign in with one-time links and tokens.");
  const { discover } = await import("../http/oidc-routes.ts");
  // A host starts without its provider, and links and tokens still work.
  return inTime(discover(options)).then(
    () => ok("The identity provider answers."),
    (error) => warning(messageOf(error), "Check that the provider is running, or correct HEDDLE_OIDC_ISSUER."),
  );
}

/** Checks the settings that only `heddle serve` reads. */
export const checkServing = (isHosted: boolean, isShared: boolean): readonly Promise<Check>[] => [
  check("role", `Set HEDDLE_ROLE to one of: ${ROLES.join(", ")}.`, () => examineRole(isShared)),
  check(
    "port",
    "Correct HEDDLE_PORT or HEDDLE_ADDRESS. In Kubernetes, set enableServiceLinks to false, because a Service named heddle would set HEDDLE_PORT.",
    () => examinePort(isHosted),
  ),
  check("public URL", "Correct HEDDLE_PUBLIC_URL.", async () => {
    const given = readSetting(PUBLIC_URL);
    if (given === undefined) return ok("None is set, so the host accepts requests to localhost and to IP addresses.");
    return ok((await import("../http/server.ts")).parsePublicUrl(given).origin);
  }),
  check("sign-in", "Correct the HEDDLE_OIDC_ variables.", examineProvider),
  check("log level", "Set HEDDLE_LOG_LEVEL to debug, info, warn, error or silent.", () => ok(createLog().level)),
];
