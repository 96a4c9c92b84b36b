import { everyItem, PAGE_ITEMS_MAX } from "../../../projections/kernel/page.ts";
import type { ChangedEvent, ChangesRequest } from "../../../services/kernel/changes/follow.ts";
import { show, showEach } from "../../cli/format.ts";
import { type Commands, meshAs, type Session } from "../../cli/task.ts";

type Flags = Pick<ChangesRequest, "after" | "path"> &
  Readonly<{ type?: string[]; nodeType?: string[]; follow?: boolean; as?: string }>;

const describe = ({ at, type, actor, path, revision }: ChangedEvent): string =>
  `${at}  ${type}  by ${actor}  ${path}@${revision}`;

async function run(session: Session, { after: first, path, type, nodeType, follow, as }: Flags): Promise<void> {
  const { changes } = meshAs(session, as);
  const filter = { path, types: type, nodeTypes: nodeType, limit: PAGE_ITEMS_MAX };
  if (!follow) {
    const events = everyItem((after = first) => changes.list({ ...filter, after }));
    return showEach(session, events, describe, "There are no changes.");
  }
  for await (const { items } of changes.follow({ ...filter, after: first, signal: session.signal })) {
    for (const event of items) await show(session, event, describe);
  }
}

export const changesCommands: Commands = (program, perform) => {
  program
    .command("changes")
    .description("list every event that you may read, in order; with --json each has its cursor")
    .option("--after <cursor>", "go on after this event or page")
    .option("--path <path>", "only the events of this node and of those below it")
    .option("--type <type...>", "only events of these types")
    .option("--node-type <type...>", "only the events of nodes of these types")
    .option("--follow", "wait for new events until interrupted; with --json, print one event a line")
    .option("--as <user>", "act as this user, for whoever has the data folder")
    .action((flags: Flags) => perform({ access: "reads", run: (session) => run(session, flags) }));
};
