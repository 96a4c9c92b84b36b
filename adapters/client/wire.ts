import { defer, filter, firstValueFrom, map, type Observable, tap, throwIfEmpty } from "rxjs";
import { v4 as uuid } from "uuid";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { openType } from "../../domain/kernel/node/node-type.ts";
import { asJson } from "../../services/kernel/jobs/failures.ts";
import type { File } from "../../services/kernel/modules/operation.ts";
import { inputOf, isSafeToRepeat, type Signature } from "../../services/kernel/modules/signature.ts";
import { FILE_NAME_HEADER } from "../http/protocol.ts";
import { Calls } from "./calls.ts";
import { type HttpClient, Outage } from "./http-client.ts";
import { LiveUpdates } from "./live.ts";

export type Signatures = Readonly<Record<string, Signature>>;

export const needsTheHost = (what: string): HeddleError =>
  new HeddleError(
    "AccessDenied",
    `${what} needs the host's own store or files. Run it on the host, and not through a URL.`,
  );

/** Calls a host's operations by name, with the same arguments as the SDK's methods. */
export class Wire {
  readonly #http: HttpClient;
  readonly #signatures: Signatures;
  readonly #calls: Calls;
  readonly #live: LiveUpdates;
  readonly #members = new Map<string, string[]>();
  readonly #underWay = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(http: HttpClient, signatures: Signatures, retryForMs: number) {
    this.#http = http;
    this.#signatures = signatures;
    this.#calls = new Calls(http, retryForMs);
    this.#live = new LiveUpdates(http);
    for (const [name, { kind }] of Object.entries(signatures)) {
      const [subject = "", member = ""] = name.split(".");
      if (kind !== "composed") this.#members.set(subject, [...(this.#members.get(subject) ?? []), member]);
    }
  }

  /** The first parts of the operations' names, such as `jobs`, `node` and `mesh`. */
  get subjects(): Iterable<string> {
    return this.#members.keys();
  }

  /** A write gets an idempotency key, unless its own arguments make a repeat harmless. */
  async call<Answer>(operation: string, args: readonly unknown[], isRepeatable?: boolean): Promise<Answer> {
    if (this.#isClosed) throw new HeddleError("Closed", "The mesh has been closed.");
    const signature = this.#signatureOf(operation);
    const input = inputOf(signature, args);
    for (const [name, value] of Object.entries(input)) asJson(value, `The ${name}`);
    const isWrite = signature.verb !== "GET";
    const key = isWrite && !(isRepeatable ?? isSafeToRepeat(signature, input)) ? uuid() : undefined;
    return (await this.track(this.#calls.send({ operation, input, key }, isWrite))) as Answer;
  }

  follow<Value>(operation: string, args: readonly unknown[]): Observable<Value> {
    const signature = this.#signatureOf(operation);
    return this.#live.follow(operation, signature, inputOf(signature, args)) as Observable<Value>;
  }

  /**
   * Builds a method for each of a subject's operations. A handle passes its own arguments, such as its path, as
   * `leading`.
   */
  methods<Facade>(subject: string, ...leading: readonly unknown[]): Facade {
    const methods = (this.#members.get(subject) ?? []).map((member) => [
      member,
      (...args: unknown[]) => this.#invoke(`${subject}.${member}`, [...leading, ...args]),
    ]);
    return Object.fromEntries(methods);
  }

  /** Like `methods`, but for a prototype: each method passes the `path` of the handle on which it is called. */
  methodsAtPath<Handle extends Readonly<{ path: string }>>(subject: string): Handle {
    const methods = Object.entries(this.methods<Record<string, (...args: unknown[]) => unknown>>(subject));
    return Object.fromEntries(
      methods.map(([member, method]) => [
        member,
        function (this: Handle, ...args: unknown[]) {
          return method(this.path, ...args);
        },
      ]),
    ) as object as Handle;
  }

  /** Makes `close` wait for this work. */
  track<Result>(work: Promise<Result>): Promise<Result> {
    const forget = () => this.#underWay.delete(work);
    this.#underWay.add(work);
    work.then(forget, forget);
    return work;
  }

  async close(): Promise<void> {
    this.#live.close();
    await Promise.allSettled(this.#underWay);
    this.#isClosed = true;
  }

  #signatureOf(operation: string): Signature {
    const signature = this.#signatures[operation];
    if (signature) return signature;
    throw new HeddleError(
      "InvalidArgument",
      `The host has no operation ${operation}. Load the module that defines it on the host.`,
    );
  }

  #invoke(operation: string, args: readonly unknown[]): unknown {
    const signature = this.#signatureOf(operation);
    const { kind, isAwaited, reportsProgress, givesType } = signature;
    if (kind === "download") return this.#download(signature, args);
    if (kind === "host only") return Promise.reject(needsTheHost(operation));
    // A type's schema stays on the host, which checks each write against it.
    if (givesType) return this.call<{ name: string }>(operation, args).then(({ name }) => openType(name));
    if (kind === "call") return this.call(operation, args);
    if (reportsProgress) return this.#await(() => this.#summary$(operation, args));
    return isAwaited ? this.#await(() => this.follow(operation, args)) : this.follow(operation, args);
  }

  #summary$(operation: string, args: readonly unknown[]): Observable<unknown> {
    const { onProgress } = (args[this.#signatureOf(operation).argNames?.length ?? 0] ?? {}) as {
      onProgress?(progress: unknown): void;
    };
    return this.follow<{ progress?: unknown; summary?: unknown }>(operation, args).pipe(
      tap(({ progress }) => progress && onProgress?.(progress)),
      map(({ summary }) => summary),
      filter(Boolean),
    );
  }

  #await(follow: () => Observable<unknown>): Promise<unknown> {
    const closed = () => new HeddleError("Closed", "The mesh was closed before the wait had ended.");
    return firstValueFrom(defer(follow).pipe(throwIfEmpty(closed)));
  }

  async #download(signature: Signature, args: readonly unknown[]): Promise<File> {
    const query = new URLSearchParams(inputOf(signature, args) as Record<string, string>);
    const { header, chunks } = await this.#http.request(`${signature.path}?${query}`).catch((error) => {
      throw error instanceof Outage ? new HeddleError("Unavailable", error.message) : error;
    });
    const name = decodeURIComponent(header(FILE_NAME_HEADER) ?? "");
    return { name, bytes: new Uint8Array(await new Blob(chunks as Uint8Array<ArrayBuffer>[]).arrayBuffer()) };
  }
}
