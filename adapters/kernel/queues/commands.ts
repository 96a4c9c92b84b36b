import { Argument } from "commander";
import { TIERS, type Tier } from "../../../domain/kernel/queue/tiers.ts";
import { show } from "../../cli/format.ts";
import type { Commands } from "../../cli/task.ts";

export const queueCommands: Commands = (program, perform) => {
  program
    .command("queues")
    .description("look at queues and instances, and pause, resume or cancel a queue")
    .command("tier <name>")
    .description("move a queue to another tier")
    .addArgument(new Argument("<tier>").choices(TIERS))
    .option("--partition <name>", 'default: "default"')
    .action((name: string, tier: Tier, { partition }: { partition?: string }) =>
      perform({
        access: "writes",
        async run(session) {
          await session.mesh.queues.setTier({ name, partition }, tier);
          await show(session, { ok: true }, () => `${name} is in the tier ${tier}.`);
        },
      }),
    );
};
