import type { TokenOptions, TokenView } from "../../../services/kernel/sign-in/tokens.ts";
import { paging, writing } from "../../cli/answers.ts";
import { positiveInteger } from "../../cli/arguments.ts";
import { oneLine, show } from "../../cli/format.ts";
import { type Commands, meshAs } from "../../cli/task.ts";

const describeToken = ({ id, user, status, expiresAt, name = "" }: TokenView): string =>
  `${id}  ${user}  ${status}  until ${expiresAt.slice(0, 10)}  ${oneLine(name)}`.trimEnd();

export const tokenCommands: Commands = (program, perform) => {
  const tokens = program.command("tokens").description("manage personal tokens for the HTTP API");
  tokens
    .command("create")
    .description("print a new token, which is shown only now")
    .option("--as <identity>", "whose it is, for whoever has the data folder (default: yours)")
    .option("--name <text>", "what it is for")
    .option("--days <n>", "until it expires (default: 90)", positiveInteger)
    .action(({ as, ...options }: TokenOptions & { as?: string }) =>
      perform(
        writing(
          (session) => meshAs(session, as).tokens.create(options),
          ({ token }) => token,
        ),
      ),
    );
  tokens
    .command("list")
    .description("list your tokens, or as a global admin everyone's")
    .action(() =>
      perform(paging(({ mesh }, after) => mesh.tokens.list({ after }), describeToken, "There are no tokens.")),
    );
  tokens
    .command("revoke <id>")
    .description("end a token at once, with its live subscriptions")
    .action((id: string) =>
      perform({
        access: "writes",
        async run(session) {
          await session.mesh.tokens.revoke(id);
          await show(session, { revoked: id }, () => `Revoked ${id}.`);
        },
      }),
    );
};
