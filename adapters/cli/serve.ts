import { once } from "node:events";
import { InvalidArgumentError, Option } from "commander";
import { OWNER_ID } from "../../domain/kernel/access/subjects.ts";
import { HeddleError } from "../../domain/kernel/errors.ts";
import type { OidcOptions } from "../http/address.ts";
import type { ServeOptions } from "../http/server.ts";
import {
  ADDRESS,
  DEFAULT_ADDRESS,
  DEFAULT_PORT,
  DEFAULT_ROLE,
  OIDC_CLIENT_ID,
  OIDC_CLIENT_SECRET,
  OIDC_ISSUER,
  PORT,
  PUBLIC_URL,
  ROLE,
  TRUST_PROXY,
} from "../http/settings.ts";
import { readSetting, type Setting } from "../kernel/setting.ts";
import { show } from "./format.ts";
import { asHelp } from "./help.ts";
import type { Commands } from "./task.ts";

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

export function oidcOptions(): OidcOptions | undefined {
  const [issuer, clientId, clientSecret] = [OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET].map(readSetting);
  if (!issuer && !clientId) return undefined;
  if (issuer && clientId && URL.canParse(issuer)) return { issuer, clientId, clientSecret };
  throw new HeddleError(
    "InvalidArgument",
    "The OpenID Connect settings are incomplete or invalid. Set HEDDLE_OIDC_ISSUER to a URL, and set HEDDLE_OIDC_CLIENT_ID.",
  );
}

export const ROLES = ["both", "api", "worker"] as const;
type Flags = ServeOptions & Readonly<{ login?: boolean; role: (typeof ROLES)[number] }>;

const describeLink = (user: string, link: string): string =>
  `Sign in as ${user} with this link, which works once within an hour:\n  ${link}`;

function describeHost({ url, link }: Readonly<{ url: string; link: string | undefined }>): string {
  return `Heddle is serving at ${url}\n${link ? describeLink(OWNER_ID, link) : "Run heddle login for a link to sign in with."}`;
}

const describeWorker = ({ url }: Readonly<{ url: string }>): string => `Heddle is running jobs. See ${url}/health`;

const optionOf = ({ name, flag, meaning }: Setting, value: string) =>
  new Option(`${flag} ${value}`, asHelp(meaning)).env(name);

export const serveCommands: Commands = (program, perform) => {
  program
    .command("serve")
    .description("run a host that serves the HTTP API and the console, and runs jobs")
    .addOption(optionOf(PORT, "<n>").argParser(portNumber).default(DEFAULT_PORT))
    .addOption(optionOf(ADDRESS, "<ip>").default(DEFAULT_ADDRESS))
    .addOption(optionOf(PUBLIC_URL, "<url>"))
    .addOption(optionOf(TRUST_PROXY, "<addresses>"))
    .addOption(optionOf(ROLE, "<role>").choices(ROLES).default(DEFAULT_ROLE))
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
