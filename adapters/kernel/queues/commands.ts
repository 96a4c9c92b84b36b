import { Argument } from "commander";
import { TIERS, type Tier } from "../../../domain/kernel/queue/tiers.ts";
import { show } from "../../cli/format.ts";
import type { Commands } from "../../cli/task.ts";

export const queueCommands: Commands = (program, perform) => {
  program
    .command("queues")
    .description("list, pause, resume and cancel queues, and manage the instances that run their jobs")
    .command("tier")
    .argument("<name>", "the queue's name")
    .description("move a queue to another tier")
    .addArgument(new Argument("<tier>", "the new tier; jobs in an earlier tier start first").choices(TIERS))
    .option("--partition <name>", `the queue's partition (default: "default")`)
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
