import { headsPath, type LearnerCommand, learner, learnerPath } from "../../../domain/documents/learning/learner.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { shredContent } from "../../kernel/streams/content.ts";

/** Identifies a document in the learner's events, which more people may read than the document itself. */
export const fingerprintOf = (document: string): string => derivedId(document).slice(0, 16);

/**
 * Runs a command on a partition's learner. It then removes the content of every deleted version, including any that an
 * interrupted command left.
 */
export async function commandLearner(host: Kernel, partition: string, command: LearnerCommand, origin: Origin) {
  const path = learnerPath(partition);
  const { state } = (await host.streams.execute(learner, path, command, origin)).head;
  const numbers = state?.unshredded ?? [];
  for (const number of numbers) await shredContent(host.log, headsPath(path, number));
  if (numbers.length > 0) await host.streams.execute(learner, path, { type: "NoteShredded", numbers }, origin);
  return state;
}

/** Deletes all heads that have learned from an erased document, or are learning from it. */
export const forget = (host: Kernel, document: string, origin: Origin) =>
  commandLearner(host, partitionOf(document), { type: "Forget", documents: [fingerprintOf(document)] }, origin);
