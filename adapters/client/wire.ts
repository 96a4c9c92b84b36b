import { firstValueFrom, type Observable, throwIfEmpty } from "rxjs";
import { v4 as uuid } from "uuid";
import { HeddleError } from "../../domain/errors.ts";
import { isObject } from "../../domain/json.ts";
import { refuseUnknownOptions } from "../../domain/parse-argument.ts";
import type { OriginalFile } from "../../services/documents/original.ts";
import { asJson } from "../../services/jobs/failures.ts";
import { type Entries, OPERATIONS } from "../http/operations/index.ts";
import type { Call, Download, Entry, Live, Operation } from "../http/operations/operation.ts";
import { FILE_NAME_HEADER } from "../http/protocol.ts";
import { Calls } from "./calls.ts";
import { type Line, Outage } from "./line.ts";
import { LiveUpdates } from "./live.ts";

const NAMES = new Map([...OPERATIONS].map(([name, operation]) => [operation, name]));

export const needsTheHost = (what: string): HeddleError =>
  new HeddleError(
    "AccessDenied",
    `${what} needs the host's own store or files. Do it on the host, and not through a URL.`,
  );

/** Like a facade, it refuses options that a list or a search does not have, and ignores those of other methods. */
function inputOf({ argNames, input }: Operation, args: readonly unknown[]): object {
  const options = args[argNames.length];
  const known = Object.keys(input.shape).slice(argNames.length);
  if (isObject(options) && known.includes("limit")) refuseUnknownOptions(options, known);
  return Object.fromEntries(
    Object.keys(input.shape).map((name, place) => [
      name,
      place < argNames.length ? args[place] : isObject(options) ? options[name] : undefined,
    ]),
  );
}

/** Carries operations to a host. Their arguments are those of the facades' methods, as the tables name them. */
export class Wire {
  readonly #line: Line;
  readonly #calls: Calls;
  readonly #live: LiveUpdates;
  readonly #underWay = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(line: Line, retryForMs: number) {
    this.#line = line;
    this.#calls = new Calls(line, retryForMs);
    this.#live = new LiveUpdates(line);
  }

  /** A write gets an idempotency key, unless its own arguments make a repeat harmless. */
  async call<Answer>(
    operation: Call<never, Answer>,
    args: readonly unknown[],
    isRepeatable = operation.isRepeatable,
  ): Promise<Answer> {
    if (this.#isClosed) throw new HeddleError("Closed", "The mesh has been closed.");
    const input = inputOf(operation, args);
    for (const [name, value] of Object.entries(input)) asJson(value, `The ${name}`);
    const isWrite = operation.method !== "GET";
    const key = isWrite && !isRepeatable ? uuid() : undefined;
    return (await this.track(this.#calls.send({ operation: NAMES.get(operation), input, key }, isWrite))) as Answer;
  }

  follow<Value>(operation: Live<never, Value>, args: readonly unknown[]): Observable<Value> {
    return this.#live.follow(`${NAMES.get(operation)}`, operation, inputOf(operation, args)) as Observable<Value>;
  }

  /** The methods that a table gives by itself. `leading` are the arguments that a handle stands for. */
  methods<Facade>(table: Entries, ...leading: readonly unknown[]): Facade {
    const methods = Object.entries(table)
      .filter(([, { kind }]) => kind !== "composed")
      .map(([name, entry]) => [name, (...args: unknown[]) => this.#invoke(name, entry, [...leading, ...args])]);
    return Object.fromEntries(methods);
  }

  /** Has `close` wait for this work. */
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

  #invoke(name: string, entry: Entry, args: readonly unknown[]): unknown {
    if (entry.kind === "call") return this.call(entry, args);
    if (entry.kind === "live") return entry.isAwaited ? this.#await(entry, args) : this.follow(entry, args);
    return entry.kind === "download" ? this.#download(entry, args) : Promise.reject(needsTheHost(name));
  }

  #await(operation: Live, args: readonly unknown[]): Promise<unknown> {
    const closed = () => new HeddleError("Closed", "The mesh was closed before the wait had ended.");
    return firstValueFrom(this.follow(operation, args).pipe(throwIfEmpty(closed)));
  }

  async #download(operation: Download, args: readonly unknown[]): Promise<OriginalFile> {
    const query = new URLSearchParams(Object.entries(inputOf(operation, args)));
    const { header, chunks } = await this.#line.request(`${operation.path}?${query}`).catch((error) => {
      throw error instanceof Outage ? new HeddleError("Unavailable", error.message) : error;
    });
    const name = decodeURIComponent(header(FILE_NAME_HEADER) ?? "");
    return { name, bytes: new Uint8Array(await new Blob(chunks as Uint8Array<ArrayBuffer>[]).arrayBuffer()) };
  }
}
