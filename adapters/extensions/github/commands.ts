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
  const github = program.command("github").description("connect repositories, for triage and fixes");
  github
    .command("connect")
    .description("connect a repository, or replace its settings. A secret is env:NAME or file:PATH")
    .argument("<repository>", "OWNER/NAME")
    .requiredOption("--webhook-secret <secret>", "signs its webhooks")
    .option("--access-token <secret>", "a classic token with the scope repo")
    .option("--app-id <n>", "a GitHub App, in place of a token", positiveInteger)
    .option("--installation-id <n>", "that app's installation", positiveInteger)
    .option("--private-key <secret>", "that app's key")
    .option("--api-url <url>", "for GitHub Enterprise Server, such as https://github.example/api/v3")
    .option("--maintainer <user>", "who decides, and gets what triage cannot mend (default: owner)")
    .option("--partition <name>", "where your own jobs own its issues and pull requests")
    .option("--settings <file>", "JSON with the agent, the ladder and the rest")
    .option("--confinement <kind>", "own, if the agent is a script that confines it (default: bubblewrap)")
    .action((repository: string, flags: Flags) =>
      perform(
        writing(
          (session) => connect(session, repository, flags),
          () => `${repository} is connected. Send its webhooks to /webhooks/github on this host.`,
        ),
      ),
    );
  github
    .command("disconnect <repository>")
    .description("stop all work on a repository")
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
    .description("list bug-fix processes, with their tokens and cost")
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
