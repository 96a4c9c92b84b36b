import { resolve } from "node:path";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import { positiveInteger } from "../../cli/arguments.ts";
import { show, showEach } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";

type Flags = Readonly<{
  accessToken?: string;
  appId?: number;
  installationId?: number;
  privateKey?: string;
  settings?: string;
  confinement?: string;
}>;

const connections = () => import("../../../services/extensions/github/connections.ts");

async function connect(session: Session, repository: string, flags: Flags): Promise<void> {
  const mesh = session.local();
  const { accessToken, appId, installationId, privateKey, settings: file, confinement, ...named } = flags;
  const { connectRepository } = await import("./repositories.ts");
  const { readJsonc, withSecretsFrom } = await import("../../kernel/text-files.ts");
  const auth = accessToken === undefined ? { appId, installationId, privateKey } : { token: accessToken };
  const fromFile = file === undefined ? {} : readJsonc(resolve(session.workingFolder, file));
  const given: { repository: string; fixing?: object } = Object.assign({}, fromFile, named, { repository, auth });
  if (confinement) given.fixing = { ...given.fixing, confinement };
  await connectRepository(mesh, withSecretsFrom(session.workingFolder, given));
  await show(
    session,
    { repository },
    () => `${repository} is connected. Send its webhooks to /webhooks/github on this host.`,
  );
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
      perform({ access: "writes", run: (session) => connect(session, repository, flags) }),
    );
  github
    .command("disconnect <repository>")
    .description("stop all work on a repository")
    .action((repository: string) =>
      perform({
        access: "writes",
        async run(session) {
          await (await connections()).disconnect(session.local(), repository);
          await show(session, { repository }, () => `${repository} is disconnected.`);
        },
      }),
    );
  github
    .command("list")
    .description("list the connected repositories")
    .action(() =>
      perform({
        access: "reads",
        async run(session) {
          const all = await (await connections()).connectionsIn(session.local());
          await showEach(
            session,
            all.map(({ salt: _, ...settings }) => settings),
            ({ repository, fixing }) =>
              `${repository}  ${fixing?.ladder.map(({ model }) => model).join(" < ") ?? "no agent"}`,
            "There are none.",
          );
        },
      }),
    );
  github
    .command("fixes")
    .description("list bug-fix processes, with their tokens and cost")
    .action(() =>
      perform({
        access: "reads",
        async run(session) {
          const { FixNode, FIXES } = await import("../../../domain/extensions/bug-fix/fix.ts");
          const { everyItem } = await import("../../../projections/kernel/page.ts");
          await showEach(
            session,
            everyItem((after) => session.mesh.query(FixNode, `namespace:${FIXES}`, { after })),
            ({ path, content: { status, repository, pull, title, rounds, tokens, cost } }) =>
              `${path}  ${status}  ${repository}${pull ? `#${pull}` : ""}  ${oneLine(title)}\n` +
              `  ${counted(rounds.length, "round")}, ${counted(tokens, "token")}, cost ${cost.toFixed(2)}`,
            "There are none.",
          );
        },
      }),
    );
};
