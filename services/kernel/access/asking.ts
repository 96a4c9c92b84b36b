import {
  askedEntry,
  below,
  intersection,
  only,
  partitionOfSpan,
  type Span,
} from "../../../domain/kernel/access/asked.ts";
import { OWNER_ID } from "../../../domain/kernel/access/subjects.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { ADMIN_PARTITION, DEFAULT_PARTITION, partitionOf } from "../../../domain/kernel/path.ts";
import { holdsNodes } from "../../../projections/kernel/nodes.ts";
import type { Caller } from "../nodes/writing.ts";

type Question = Readonly<{
  /** The path ranges that are searched. Default: all. */
  spans?: readonly Span[] | undefined;
  /** Limits the search to this folder of each partition. */
  folder?: string | undefined;
  /** Limits the search to these node types. */
  nodeTypes?: readonly string[] | undefined;
}>;

/** The partitions that an identity has by default, except the one in which its job runs. */
const homesOf = ({ actor, cause }: Origin): readonly string[] =>
  [actor, ADMIN_PARTITION, ...(actor === OWNER_ID ? [DEFAULT_PARTITION] : [])].filter(
    (home) => home !== partitionOf(cause ?? ""),
  );

/**
 * Adds the readable part of a searched scope to a job's read record. Every user has a private partition, which is left
 * out if it has no nodes of the searched types. Otherwise no job that searches without a scope could be shown to a
 * colleague.
 */
export async function recordAsking({ host, origin }: Caller, { spans, folder, nodeTypes }: Question): Promise<void> {
  if (!origin.reads) return;
  const readable = await host.access.reachOf(origin);
  const partitions = [...new Set(readable.map(partitionOfSpan))];
  const unused: string[] = [];
  for (const home of spans ? [] : homesOf(origin).filter((one) => partitions.includes(one))) {
    if (!(await host.readModels.query((sql) => holdsNodes(sql, home, nodeTypes)))) unused.push(home);
  }
  const inFolders = folder
    ? intersection(
        readable,
        partitions.map((one) => below(`${one}/${folder}`)),
      )
    : readable;
  const asked = intersection(inFolders, spans ?? [below("")]);
  origin.reads.add(asked.filter((span) => !unused.includes(partitionOfSpan(span))).map(askedEntry));
}

export const spansAround = (root: string | undefined): readonly Span[] | undefined =>
  root === undefined ? undefined : [only(root), below(root)];

/** Records a search of jobs or their logs, at or below `root`, or everywhere if there is none. */
export const recordAskingForJobs = (caller: Caller, root?: string): Promise<void> =>
  recordAsking(caller, { spans: spansAround(root), folder: "_Job", nodeTypes: ["Job"] });
