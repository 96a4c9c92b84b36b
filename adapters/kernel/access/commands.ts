import { show } from "../../cli/format.ts";
import type { Commands } from "../../cli/task.ts";

export const userCommands: Commands = (program, perform) => {
  const users = program.command("users").description("manage users and service identities");
  for (const verb of ["disable", "enable"]) {
    users
      .command(verb)
      .argument("<id>", "the id of the user or service")
      .description(`${verb} a user or service`)
      .action((id: string) =>
        perform({
          access: "writes",
          async run(session) {
            await session.mesh.access.setDisabled(id, verb === "disable");
            await show(session, { ok: true }, () => `${id} is ${verb}d.`);
          },
        }),
      );
  }
};
