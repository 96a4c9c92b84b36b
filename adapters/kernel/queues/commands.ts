import { Argument } from "commander";
import { TIERS, type Tier } from "../../../domain/kernel/queue/tiers.ts";
import { counted } from "../../../domain/kernel/wording.ts";
import type { ListedQueue } from "../../../projections/kernel/jobs.ts";
import { listing, paging } from "../../cli/answers.ts";
import { show } from "../../cli/format.ts";
import type { Commands } from "../../cli/task.ts";
import type { MeshApi } from "../../client/mesh-api.ts";

type Options = { partition?: string };

function describeQueue({ path, tier, paused, jobs }: ListedQueue): string {
  const counts = Object.entries(jobs).map(([status, count]) => `${count} ${status}`);
  return `${path}  ${tier}${paused ? ", paused" : ""}  ${counts.join(", ")}`.trimEnd();
}

export const queueCommands: Commands = (program, perform) => {
  const queues = program
    .command("queues")
    .description("look at queues and instances, and pause, resume or cancel a queue");
  const change = <Answer>(act: (queues: MeshApi["queues"]) => Promise<Answer>, describe: (answer: Answer) => string) =>
    perform({
      access: "writes",
      async run(session) {
        const answer = await act(session.mesh.queues);
        await show(session, answer ?? { ok: true }, () => describe(answer));
      },
    });
  const onQueue = (verb: string, description: string) =>
    queues.command(`${verb} <name>`).description(description).option("--partition <name>", 'default: "default"');

  queues
    .command("list")
    .description("list queues, with their unfinished and failed jobs")
    .action(() => perform(paging(({ mesh }, after) => mesh.queues.list({ after }), describeQueue, "There are none.")));
  onQueue("pause", "start no more of its jobs").action((name: string, options: Options) =>
    change(
      (all) => all.pause({ name, ...options }),
      () => `${name} is paused.`,
    ),
  );
  onQueue("resume", "start its jobs again").action((name: string, options: Options) =>
    change(
      (all) => all.resume({ name, ...options }),
      () => `${name} is running.`,
    ),
  );
  onQueue("cancel", "cancel its unfinished jobs").action((name: string, options: Options) =>
    change(
      async (all) => ({ cancelled: await all.cancel({ name, ...options }) }),
      ({ cancelled }) => `Cancelled ${counted(cancelled, "job")}.`,
    ),
  );
  onQueue("tier", "move it to another tier")
    .addArgument(new Argument("<tier>").choices(TIERS))
    .action((name: string, tier: Tier, options: Options) =>
      change(
        (all) => all.setTier({ name, ...options }, tier),
        () => `${name} is in the tier ${tier}.`,
      ),
    );
  queues
    .command("instances")
    .description("list the instances that jobs can be routed to")
    .action(() =>
      perform(
        listing(
          ({ mesh }) => mesh.queues.instances(),
          ({ name, ...has }) => `${name}  ${JSON.stringify(has)}`,
          "No host has taken a name.",
        ),
      ),
    );
  queues
    .command("retire <instance>")
    .description("stop counting on an instance")
    .action((name: string) =>
      change(
        (all) => all.retireInstance(name),
        () => `${name} is retired.`,
      ),
    );
};
