import { LRUCache } from "lru-cache";
import type { Picture } from "../../../domain/documents/document/picture.ts";
import type { Document } from "../../../domain/documents/document/state.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { IngestionHost } from "../host.ts";
import type { Originals } from "./originals.ts";
import type { Run } from "./run.ts";

/** With no network, each further photo of a run would wait for the same download to fail. */
const FAILURES_IN_A_ROW_MAX = 3;

/** Asks a model to describe pictures. */
export class Pictures {
  readonly #host: IngestionHost;
  readonly #originals: Originals;
  readonly #failuresOfRuns = new LRUCache<string, number>({ max: 1_000 });

  constructor(host: IngestionHost, originals: Originals) {
    this.#host = host;
    this.#originals = originals;
  }

  /** Returns undefined if the model or the file is unavailable. The next run then tries again. */
  async describe(
    job: JobContext,
    run: Run,
    path: string,
    state: Document,
    bytes: Uint8Array | undefined,
  ): Promise<Picture | undefined> {
    const { extractor, models, warn } = this.#host;
    const key = `${run.input.binding}/${run.input.run}`;
    const failures = () => this.#failuresOfRuns.get(key) ?? 0;
    if (failures() >= FAILURES_IN_A_ROW_MAX) return undefined;
    const original = bytes ? { bytes } : await this.#originals.find(await run.container(), path, state);
    if ("problem" in original) return undefined;
    const jpeg = await extractor.thumbnail(original.bytes);
    if (!jpeg) return undefined;
    try {
      const picture = await (await models.inJob(job)).describePicture(jpeg, run.tools.pack);
      this.#failuresOfRuns.delete(key);
      return picture;
    } catch (error) {
      if (!hasCode(error, "Unavailable")) throw error;
      // A remote vision model that is not down has failed on this picture only.
      const isOwnFault = (await models.remotesOf(partitionOf(path))).some(({ kind }) => kind === "vision");
      if (!isOwnFault) this.#failuresOfRuns.set(key, failures() + 1);
      warn("A picture stays without labels until the next ingest", error);
      return undefined;
    }
  }
}
