import type { Readable } from "node:stream";
import { HeddleError } from "../../../../domain/kernel/errors.ts";
import { type ContainerReader, type Entry, NoKeysBelowRoot } from "../../../../services/documents/ports/storage.ts";
import { IGNORED_NAMES } from "../paths.ts";
import { unavailable } from "../store.ts";
import { hasKeysBelow, type ListOnePage, listInOrder, neighboursOf } from "./ordered-listing.ts";
import { explaining, RequestFailure, send } from "./requests.ts";
import type { Download, ObjectService } from "./service.ts";

const ODD_NAME = "Its name has a part that is empty, . or .., so it could lead to another file. Rename it.";
const CHANGED = "It changed while it was being read.";

/** Clients, proxies and servers each normalise such a key differently. */
const isOdd = (key: string): boolean => key.split(/[/\\]/).some((part) => ["", ".", ".."].includes(part));

function faultOfFile({ status, reason, message }: RequestFailure): HeddleError {
  if (status === 404) return new HeddleError("NodeNotFound", "It has vanished.");
  if (status === 412 || status === 416) return new HeddleError("NodeNotFound", CHANGED);
  if (reason === "BlobArchived" || reason === "BlobBeingRehydrated" || reason === "InvalidObjectState")
    return new HeddleError("AccessDenied", "It is in an archive tier. Restore it first.");
  return new HeddleError("AccessDenied", `The store denies access to it (${message}).`);
}

/** An Azure container or an S3 bucket. `label` names it in messages. */
export class ObjectReader implements ContainerReader {
  readonly #connect: () => Promise<ObjectService>;
  readonly #container: string;
  readonly #label: string;

  constructor(connect: () => Promise<ObjectService>, container: string, label: string) {
    this.#connect = connect;
    this.#container = container;
    this.#label = label;
  }

  async check(prefix: string): Promise<void> {
    await this.#page({ prefix, limit: 1 });
  }

  async *list(root: string, after: string): AsyncGenerator<Entry> {
    const prefix = root === "" ? "" : `${root}/`;
    try {
      let isEmpty = true;
      for await (const { key, bytes, etag, isFolderMarker } of listInOrder(this.#page, prefix, after)) {
        isEmpty = false;
        const parts = key.slice(prefix.length).split("/");
        if (isFolderMarker || key.endsWith("/") || parts.some((part) => IGNORED_NAMES.has(part))) continue;
        yield isOdd(key)
          ? { path: key, problem: ODD_NAME }
          : { path: key, bytes, stamp: `${bytes}-${etag.replaceAll('"', "")}` };
      }
      if (!isEmpty || root === "" || (await this.#hasFolder(root))) return;
    } catch (error) {
      unavailable(error);
    }
    throw new NoKeysBelowRoot(`There is no folder ${root} in ${this.#label}.`);
  }

  async *read(path: string): AsyncGenerator<Uint8Array> {
    if (isOdd(path)) throw new HeddleError("AccessDenied", ODD_NAME);
    const service = await this.#connect().catch(unavailable);
    try {
      yield* this.#download(service, path);
    } catch (error) {
      if (error instanceof RequestFailure && error.isRefusal) {
        // A deleted container or a revoked credential gives the same error as a single refused file.
        await this.check(path).catch(unavailable);
        throw faultOfFile(error);
      }
      explaining(`read from ${this.#label}`)(error);
    }
  }

  readonly #page: ListOnePage = async (query) =>
    send(await this.#connect(), (service, signal) => service.list(this.#container, query, signal)).catch(
      explaining(`list ${this.#label}`),
    );

  /** In a store with real folders, a folder can exist without any key below it. */
  async #hasFolder(root: string): Promise<boolean> {
    if (await hasKeysBelow(this.#page, `${root}/`)) return true;
    return (await neighboursOf(this.#page, root)).names.includes(`${root}/`);
  }

  /** Each chunk has its own retries, so a download that breaks often but makes progress is never abandoned. */
  async *#download(service: ObjectService, key: string): AsyncGenerator<Uint8Array> {
    let whole: Pick<Download, "bytes" | "etag"> | undefined;
    let open: Readonly<{ body: Readable; chunks: AsyncIterator<Uint8Array> }> | undefined;
    let offset = 0;

    const nextChunk = async (_: ObjectService, signal: AbortSignal): Promise<Uint8Array | undefined> => {
      try {
        if (!open) {
          const resumption = whole && offset > 0 ? { offset, etag: whole.etag } : undefined;
          const { body, bytes, etag } = await service.download(this.#container, key, resumption, signal);
          open = { body, chunks: body[Symbol.asyncIterator]() };
          if (!resumption) whole = { bytes, etag };
          if (etag !== whole?.etag) throw new HeddleError("NodeNotFound", CHANGED);
          if (offset + bytes !== whole.bytes) throw new Error("The answer is not the range that was asked for.");
        }
        const { body, chunks } = open;
        signal.onabort = () => body.destroy();
        const { done, value } = await chunks.next();
        if (done && offset !== whole?.bytes) throw new Error("The answer ends early.");
        return done ? undefined : value;
      } catch (error) {
        open?.body.destroy();
        open = undefined;
        if (offset === whole?.bytes) return undefined;
        throw error;
      }
    };

    try {
      for (let chunk = await send(service, nextChunk); chunk; chunk = await send(service, nextChunk)) {
        offset += chunk.length;
        yield chunk;
      }
    } finally {
      open?.body.destroy();
    }
  }
}
