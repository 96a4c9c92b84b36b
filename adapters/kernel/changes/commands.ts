import { everyItem, PAGE_ITEMS_MAX } from "../../../projections/kernel/page.ts";
import type { ChangedEvent, ChangesRequest } from "../../../services/kernel/changes/follow.ts";
import { show, showEach } from "../../cli/format.ts";
import { AS_OPTION, type Commands, meshAs, type Session } from "../../cli/task.ts";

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
    .description("list the events that you can read, in the order of the log")
    .option("--after <cursor>", "continue after this cursor; --json prints the cursor of each event")
    .option("--path <path>", "list only the events of this node and the nodes below it")
    .option("--type <type...>", "list only events of these types")
    .option("--node-type <type...>", "list only the events of nodes of these types")
    .option("--follow", "wait for new events until interrupted; with --json, print one event on each line")
    .option(...AS_OPTION)
    .action((flags: Flags) => perform({ access: "reads", run: (session) => run(session, flags) }));
};
