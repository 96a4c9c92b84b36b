import { availableParallelism } from "node:os";
import type { Attachment, Extraction, Extractor } from "../../../services/documents/ports/extractor.ts";
import { workerFile } from "../../kernel/package-files.ts";
import { limits, TOO_LARGE } from "./limits.ts";
import { confine } from "./nesting.ts";
import { createPool, type PoolOptions } from "./pool/pool.ts";

export type ExtractorOptions = Partial<PoolOptions>;

/** Reads documents in worker processes, which start on first use and stop when idle. */
export function createExtractor(options: ExtractorOptions = {}): Extractor {
  const pool = createPool(workerFile("documents/extractors/worker.js"), {
    workersMax: options.workersMax ?? Math.min(availableParallelism(), 8),
    memoryBytesMax: options.memoryBytesMax ?? limits.memoryBytes,
    stallMsMax: options.stallMsMax ?? limits.stallMs,
    idleMsMax: options.idleMsMax ?? 10_000,
  });
  const failed = (reason: string): Extraction => ({
    status: "failed",
    reason,
    mediaType: "application/octet-stream",
    attachments: [],
  });

  async function unpack(bytes: Uint8Array, password?: string): Promise<readonly Attachment[]> {
    if (bytes.length > limits.fileBytes) return [];
    const outcome = await pool.run<readonly Attachment[]>("unpack", [bytes, password]);
    return "result" in outcome ? outcome.result : [];
  }

  return {
    version: "3",
    fileBytesMax: limits.fileBytes,

    async extract(bytes, password) {
      if (bytes.length > limits.fileBytes) return failed(TOO_LARGE);
      const fatalPages: Record<number, string> = {};
      for (let retries = 0; ; retries++) {
        const outcome = await pool.run<Extraction>("extract", [bytes, password, fatalPages]);
        if ("result" in outcome) return outcome.result;
        if (!outcome.page || retries === limits.fatalPages) return failed(outcome.fault);
        fatalPages[outcome.page] = outcome.fault;
      }
    },

    unpack,
    confine: (attachments, depthMax) => confine(unpack, attachments, depthMax),

    async thumbnail(bytes) {
      const outcome = await pool.run<Uint8Array | undefined>("thumbnail", [bytes]);
      return "result" in outcome ? outcome.result : undefined;
    },

    close: pool.close,
  };
}
