import { HeddleError } from "../../../domain/kernel/errors.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { packsOf } from "../../../projections/documents/learning-queries.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { partition, text } from "../../kernel/modules/shapes.ts";
import { DEFAULT_PACK } from "../ports/models.ts";

/** Selects the partition and the pack that a call applies to. */
export type PackScope = Readonly<{
  /** The partition. Default: `default`. */
  partition?: string | undefined;
  /**
   * A pack that ships with Heddle, or that the partition uses. Default: the pack of its last ingest, or else `generic`.
   */
  pack?: string | undefined;
}>;

export const packScope = {
  partition,
  pack: text.optional().describe("The pack. Default: the pack of the partition's last ingestion."),
};

export const partitionIn = ({ partition = DEFAULT_PARTITION }: PackScope): string =>
  parseSegment(partition, "partition");

/**
 * A folder's path would give access to the host's files, so it must be a pack that an admin has already ingested with.
 */
export async function packIn(host: Kernel, scope: PackScope): Promise<string> {
  const used = await host.readModels.query((sql) => packsOf(sql, partitionIn(scope)));
  const { pack = used[0] ?? DEFAULT_PACK } = scope;
  if (used.includes(pack) || /^[\w-]+$/.test(pack)) return pack;
  throw new HeddleError("InvalidArgument", `${partitionIn(scope)} has not been ingested with the pack ${pack}.`);
}
