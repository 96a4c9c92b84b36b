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
  /** Where it looks. Default: everywhere. */
  spans?: readonly Span[] | undefined;
  /** It finds nothing outside this folder of each partition. */
  folder?: string | undefined;
  /** It finds no node of another type. */
  nodeTypes?: readonly string[] | undefined;
}>;

/** The partitions that come with an identity, apart from the one in which its job runs. */
const homesOf = ({ actor, cause }: Origin): readonly string[] =>
  [actor, ADMIN_PARTITION, ...(actor === OWNER_ID ? [DEFAULT_PARTITION] : [])].filter(
    (home) => home !== partitionOf(cause ?? ""),
  );

/**
 * Adds to a job's record the part of a scope that it can read. Everybody has a partition that nobody else reads. If
 * that counted while it holds nothing of the kind, no job that leaves out the scope could be shown to a colleague.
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

/** Among the jobs, or their logs, at or below a path, or else among all. */
export const recordAskingForJobs = (caller: Caller, root?: string): Promise<void> =>
  recordAsking(caller, { spans: spansAround(root), folder: "_Job", nodeTypes: ["Job"] });
