import { once } from "node:events";
import type { Commands } from "../../cli/task.ts";

export const workCommand: Commands = (program, perform) => {
  program
    .command("work")
    .description("run a host that runs jobs, including those of --module, without serving HTTP")
    .action(() =>
      perform({
        access: "hosts",
        async run({ terminal, signal }) {
          await terminal.complain("Running jobs. Press Ctrl-C to stop.");
          await once(signal, "abort");
        },
      }),
    );
};
