import { resolve } from "node:path";
import { FIXES, FixNode } from "../../../domain/extensions/bug-fix/fix.ts";
import { connectionsIn, disconnect } from "../../../services/extensions/github/connections.ts";
import {
  type Commands,
  counted,
  listing,
  listingPages,
  oneLine,
  positiveInteger,
  readJsonc,
  type Session,
  withSecretsFrom,
  writing,
} from "../../kernel/public.ts";
import { connectRepository } from "./repositories.ts";

type Flags = Readonly<{
  accessToken?: string;
  appId?: number;
  installationId?: number;
  privateKey?: string;
  settings?: string;
  confinement?: string;
}>;

async function connect(session: Session, repository: string, flags: Flags) {
  const mesh = session.local();
  const { accessToken, appId, installationId, privateKey, settings: file, confinement, ...named } = flags;
  const auth = accessToken === undefined ? { appId, installationId, privateKey } : { token: accessToken };
  const fromFile = file === undefined ? {} : readJsonc(resolve(session.workingFolder, file));
  const given: { repository: string; fixing?: object } = Object.assign({}, fromFile, named, { repository, auth });
  if (confinement) given.fixing = { ...given.fixing, confinement };
  await connectRepository(mesh, withSecretsFrom(session.workingFolder, given));
  return { repository };
}

export const githubCommands: Commands = (program, perform) => {
  const github = program
    .command("github")
    .description("connect GitHub repositories, for issue triage and automatic bug fixes");
  github
    .command("connect")
    .description("connect a repository, or replace its settings; give each secret as env:NAME or file:PATH")
    .argument("<repository>", "the repository, as OWNER/NAME")
    .requiredOption("--webhook-secret <secret>", "the secret with which GitHub signs the repository's webhooks")
    .option("--access-token <secret>", "a classic personal access token with the repo scope")
    .option("--app-id <n>", "the id of a GitHub App to use instead of a token", positiveInteger)
    .option("--installation-id <n>", "the GitHub App's installation id", positiveInteger)
    .option("--private-key <secret>", "the GitHub App's private key")
    .option("--api-url <url>", "the API URL of a GitHub Enterprise Server, such as https://github.example/api/v3")
    .option(
      "--maintainer <user>",
      "the user who makes decisions, and gets the problems that triage cannot resolve (default: owner)",
    )
    .option(
      "--partition <name>",
      "the partition in which your own jobs can own the repository's issues and pull requests",
    )
    .option("--settings <file>", "a JSON file with further settings, such as the agent and the ladder of models")
    .option(
      "--confinement <kind>",
      "how the agent is sandboxed: bubblewrap, or own if its script provides a sandbox (default: bubblewrap)",
    )
    .action((repository: string, flags: Flags) =>
      perform(
        writing(
          (session) => connect(session, repository, flags),
          () => `${repository} is connected. Send its webhooks to /webhooks/github on this host.`,
        ),
      ),
    );
  github
    .command("disconnect")
    .argument("<repository>", "the repository, as OWNER/NAME")
    .description("disconnect a repository, and stop all work on it")
    .action((repository: string) =>
      perform(
        writing(
          (session) => disconnect(session.local(), repository).then(() => ({ repository })),
          () => `${repository} is disconnected.`,
        ),
      ),
    );
  github
    .command("list")
    .description("list the connected repositories")
    .action(() =>
      perform(
        listing(
          async (session) => (await connectionsIn(session.local())).map(({ salt: _, ...settings }) => settings),
          ({ repository, fixing }) =>
            `${repository}  ${fixing?.ladder.map(({ model }) => model).join(" < ") ?? "no agent"}`,
          "There are none.",
        ),
      ),
    );
  github
    .command("fixes")
    .description("list bug fixes, with the model tokens that each has used and its cost")
    .action(() =>
      perform(
        listingPages(
          ({ mesh }, after) => mesh.query(FixNode, `namespace:${FIXES}`, { after }),
          ({ path, content: { status, repository, pull, title, rounds, tokens, cost } }) =>
            `${path}  ${status}  ${repository}${pull ? `#${pull}` : ""}  ${oneLine(title)}\n` +
            `  ${counted(rounds.length, "round")}, ${counted(tokens, "token")}, cost ${cost.toFixed(2)}`,
          "There are none.",
        ),
      ),
    );
};
