import { once } from "node:events";
import { InvalidArgumentError, Option } from "commander";
import { OWNER_ID } from "../../domain/kernel/access/subjects.ts";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { DEFAULT_ADDRESS, DEFAULT_PORT, type OidcOptions } from "../http/address.ts";
import type { ServeOptions } from "../http/server.ts";
import { show } from "./format.ts";
import type { Commands } from "./task.ts";

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

/** In the environment alone, since anyone on a machine can read a command line. */
export function oidcOptions(): OidcOptions | undefined {
  const { HEDDLE_OIDC_ISSUER: issuer, HEDDLE_OIDC_CLIENT_ID: clientId, HEDDLE_OIDC_CLIENT_SECRET } = process.env;
  if (!issuer && !clientId) return undefined;
  if (issuer && clientId && URL.canParse(issuer)) return { issuer, clientId, clientSecret: HEDDLE_OIDC_CLIENT_SECRET };
  throw new HeddleError("InvalidArgument", "Set HEDDLE_OIDC_ISSUER to a URL, and HEDDLE_OIDC_CLIENT_ID with it.");
}

export const ROLES = ["both", "api", "worker"] as const;
type Flags = ServeOptions & Readonly<{ login?: boolean; role: (typeof ROLES)[number] }>;

const describeLink = (user: string, link: string): string => `Sign in as ${user}, once, within the hour:\n  ${link}`;

function describeHost({ url, link }: Readonly<{ url: string; link: string | undefined }>): string {
  return `Heddle is serving at ${url}\n${link ? describeLink(OWNER_ID, link) : "Run heddle login for a link to sign in with."}`;
}

const describeWorker = ({ url }: Readonly<{ url: string }>): string => `Heddle is running jobs. See ${url}/health`;

export const serveCommands: Commands = (program, perform) => {
  const option = (flags: string, description: string, variable: string) => new Option(flags, description).env(variable);
  program
    .command("serve")
    .description("run a host that serves the HTTP API and the console, and runs jobs")
    .addOption(
      option("--port <n>", "the port to listen on; 0 picks a free port", "HEDDLE_PORT")
        .argParser(portNumber)
        .default(DEFAULT_PORT),
    )
    .addOption(
      option("--address <ip>", "the address to listen on; 0.0.0.0 accepts other machines", "HEDDLE_ADDRESS").default(
        DEFAULT_ADDRESS,
      ),
    )
    .addOption(
      option(
        "--public-url <url>",
        "the URL that users open, if it has a host name or goes through a proxy",
        "HEDDLE_PUBLIC_URL",
      ),
    )
    .addOption(
      option(
        "--trust-proxy <addresses>",
        "the proxies whose X-Forwarded-For header is trusted, separated by commas",
        "HEDDLE_TRUST_PROXY",
      ),
    )
    .addOption(
      option(
        "--role <role>",
        "this host's role in a cluster: api runs no jobs, and worker serves only /health and /metrics",
        "HEDDLE_ROLE",
      )
        .choices(ROLES)
        .default("both"),
    )
    .option("--login", "print a sign-in link for the user owner, as the first start does")
    .action(({ login, role, ...flags }: Flags) =>
      perform({
        access: "serves",
        leavesJobsToOthers: role === "api",
        async run(session) {
          const [mesh, { signal }] = [session.local(), session];
          const statusOnly = role === "worker";
          const { url, firstLink } = await mesh.serve({ ...flags, oidc: oidcOptions(), statusOnly });
          const link = firstLink ?? (login ? await mesh.loginLink(OWNER_ID) : undefined);
          await show(session, { url, link }, statusOnly ? describeWorker : describeHost);
          if (!signal.aborted) await once(signal, "abort");
        },
      }),
    );

  program
    .command("login")
    .description("print a one-time sign-in link for the console; needs access to the data folder")
    .argument("[user]", "the user to sign in", OWNER_ID)
    .action((user: string) =>
      perform({
        access: "writes",
        run: async (session) =>
          show(session, { link: await session.local().loginLink(user) }, ({ link }) => describeLink(user, link)),
      }),
    );
};
