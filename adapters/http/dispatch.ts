import { hash } from "node:crypto";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { parseArgument } from "../../domain/kernel/parse-argument.ts";
import type { Host } from "../../services/kernel/host.ts";
import { Idempotency } from "../../services/kernel/idempotency.ts";
import type { Served } from "../../services/kernel/modules/api.ts";
import { isSafeToRepeat } from "../../services/kernel/modules/signature.ts";
import type { HttpCaller } from "./authenticator.ts";
import { RateLimit } from "./limits.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import { problemOf } from "./problem.ts";
import type { Frame } from "./protocol.ts";

export type Invocation = Readonly<{ operation: string; input: unknown; key?: string | undefined }>;

const PROOFS_PER_MINUTE = 10;

/** Looks up the operation, and parses its input. */
export function resolve({ api }: Host, kind: Served["kind"], { operation: name, input = {} }: Invocation) {
  const operation = api.operations.get(name);
  if (operation?.kind !== kind)
    throw new HeddleError(
      "InvalidArgument",
      `This host has no ${kind} operation by that name. The API is described at /openapi.json.`,
    );
  return { operation, input: parseArgument(operation.input, input, `The input of ${name}`) };
}

/** Runs calls, whether they arrive on their own routes or in a batch. */
export class Dispatch {
  readonly #idempotency: Idempotency;
  readonly #log: Log;
  readonly #metrics: Metrics;
  readonly #calls: RateLimit;
  readonly #proofs = new RateLimit(
    PROOFS_PER_MINUTE,
    60,
    "Too many wrong passwords or codes have been tried. Wait a minute.",
  );

  constructor(host: Host, log: Log, metrics: Metrics, callsPerSecond: number) {
    this.#idempotency = new Idempotency(host.log);
    this.#log = log;
    this.#metrics = metrics;
    this.#calls = new RateLimit(
      callsPerSecond,
      1,
      `An identity can make at most ${callsPerSecond} calls a second. Try again shortly.`,
    );
  }

  /** Counts calls against the caller's rate limit before any of them starts. Throws `RateLimited` if they exceed it. */
  charge({ origin }: HttpCaller, calls: number): Promise<void> {
    return this.#calls.spend(origin.actor, calls);
  }

  /** Returns a failure as a frame, and never rejects. */
  async call(caller: HttpCaller, invocation: Invocation): Promise<Frame> {
    const startMs = performance.now();
    const outcome: Frame = await this.#run(caller, invocation).then(
      (value) => ({ value }),
      (error) => ({ problem: problemOf(error, this.#log) }),
    );
    // Text from the caller must not reach the log or a metric's label.
    const operation = caller.host.api.operations.has(invocation.operation) ? invocation.operation : "unknown";
    const code = outcome.problem?.code ?? "OK";
    const ms = performance.now() - startMs;
    this.#metrics.called(operation, code, ms);
    const level = code === "OK" || code === "Conflict" ? "debug" : "info";
    this.#log[level]({ operation, actor: caller.origin.actor, code, ms: Math.round(ms) }, "Call");
    return outcome;
  }

  async #run(caller: HttpCaller, invocation: Invocation): Promise<unknown> {
    const { operation, input } = resolve(caller.host, "call", invocation);
    const { actor } = caller.origin;
    const { key } = invocation;
    const run = async () => operation.run(caller, input);
    if (operation.isGuessable) return this.#proofs.attempt(actor, run);
    if (key === undefined || operation.verb === "GET") return run();
    // The key is not stored, so it works as a salt: after an erasure, nobody can confirm a guessed input from the hash.
    const fingerprint = hash("sha256", JSON.stringify([key, invocation.operation, input]), "base64url");
    const [keepsAnswer, isRepeatable] = [!operation.isConfidential, isSafeToRepeat(operation, input)];
    return this.#idempotency.once({ actor, key, fingerprint, keepsAnswer, isRepeatable }, run);
  }
}
