import { createHash, hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { document } from "../../../domain/documents/document/document.ts";
import type { Document, Source } from "../../../domain/documents/document/state.ts";
import { hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import { idOf, namespaceOf } from "../../../domain/kernel/path.ts";
import { presentSources } from "../../../projections/documents/source-queries.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Attachment, Extractor } from "../ports/extractor.ts";
import type { ContainerReader } from "../ports/storage.ts";
import { NESTING_MAX } from "./run.ts";

const HANDED_OVER_BYTES_MAX = 256 * 2 ** 20;

export const sha256Of = (bytes: Uint8Array): string => hash("sha256", bytes, "hex");

export async function sha256OfFile(container: ContainerReader, file: string): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of container.read(file)) digest.update(chunk);
  return digest.digest("hex");
}

export type Original = Readonly<{ bytes: Uint8Array }> | Readonly<{ problem: string }>;

type ExtractorHost = Kernel & Readonly<{ extractor: Extractor }>;

const CHANGED: Original = { problem: "The file changed or vanished before it could be read." };

/** Finds a document's bytes. Heddle keeps no copy: an attachment is handed over in memory, or unpacked again. */
export class Originals {
  readonly #host: ExtractorHost;
  readonly #handedOver = new LRUCache<string, Uint8Array>({
    maxSize: HANDED_OVER_BYTES_MAX,
    sizeCalculation: (bytes) => bytes.length + 200,
  });

  constructor(host: ExtractorHost) {
    this.#host = host;
  }

  /** Caches as many attachments as fit for the jobs that will read them, which run in this order. */
  handOver(collection: string, attachments: readonly (Attachment & { sha256: string })[]): void {
    let room = HANDED_OVER_BYTES_MAX / 2;
    for (const { sha256, bytes } of attachments) {
      room -= bytes.length;
      if (room >= 0) this.#handedOver.set(`${collection}/${sha256}`, bytes);
    }
  }

  /**
   * `below` lists the documents that are being looked for inside this one. It stops an archive that contains itself
   * from causing a loop.
   */
  async find(
    container: ContainerReader,
    path: string,
    { sources }: Document,
    below: readonly string[] = [],
  ): Promise<Original> {
    const bytes = this.#handedOver.get(path);
    this.#handedOver.delete(path);
    if (bytes) return { bytes };
    let original = CHANGED;
    for await (const source of this.#sourcesOf(path, sources)) {
      original = await this.#from(container, source, path, below);
      if ("bytes" in original) break;
    }
    return original;
  }

  /** A document's state has only its latest few sources. Those may all be gone while older ones remain. */
  async *#sourcesOf(path: string, latest: readonly Source[]): AsyncGenerator<Source> {
    yield* latest;
    const nameOf = (source: Source) => ("file" in source ? source.file : `/${source.parent}`);
    for (const { source } of await this.#host.readModels.query((sql) => presentSources(sql, path)))
      if (!latest.map(nameOf).includes(nameOf(source))) yield source;
  }

  async #from(container: ContainerReader, source: Source, path: string, below: readonly string[]): Promise<Original> {
    if ("file" in source) return this.#fromFile(container, source.file, idOf(path));
    const collection = namespaceOf(path);
    const parent = `${collection}/${source.parent}`;
    const { state } = await this.#host.streams.read(document, parent);
    const holder =
      state && !below.includes(parent) ? await this.find(container, parent, state, [...below, path]) : CHANGED;
    if ("problem" in holder) return holder;
    const password = state?.password && (await this.#host.readSecret(state.password));
    const { extractor } = this.#host;
    const hashed = (files: readonly Attachment[]) => files.map((one) => ({ ...one, sha256: sha256Of(one.bytes) }));
    let attachments = hashed(await extractor.unpack(holder.bytes, password));
    if (!attachments.some(({ sha256 }) => sha256 === idOf(path))) {
      // The document may be the placeholder for an attachment that exceeded the nesting limits.
      const confined = await extractor.confine(attachments, NESTING_MAX);
      if ("attachments" in confined) attachments = hashed(confined.attachments);
    }
    const place = attachments.findIndex(({ sha256 }) => sha256 === idOf(path));
    this.handOver(collection, attachments.slice(place + 1));
    return attachments[place] ?? CHANGED;
  }

  async #fromFile(container: ContainerReader, file: string, sha256: string): Promise<Original> {
    const chunks: Uint8Array[] = [];
    const digest = createHash("sha256");
    let length = 0;
    try {
      for await (const chunk of container.read(file)) {
        length += chunk.length;
        if (length > this.#host.extractor.fileBytesMax) return CHANGED;
        digest.update(chunk);
        chunks.push(chunk);
      }
    } catch (error) {
      if (hasCode(error, "Unavailable")) throw error; // The fault is the container's, not this file's.
      return { problem: messageOf(error) };
    }
    return digest.digest("hex") === sha256 ? { bytes: Buffer.concat(chunks) } : CHANGED;
  }
}
