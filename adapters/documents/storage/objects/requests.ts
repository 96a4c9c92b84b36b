import pRetry from "p-retry";
import { HeddleError } from "../../../../domain/kernel/errors.ts";
import type { ObjectService } from "./service.ts";

const RETRIES = { retries: 4, minTimeout: 100, randomize: true };
const SILENCE_MS_MAX = 30_000;

/**
 * A request that failed. It keeps only the status and the error's name, because the SDKs' messages quote signed
 * addresses and key ids.
 */
export class RequestFailure extends Error {
  readonly status: number | undefined;
  readonly reason: string | undefined;

  constructor({ status, code }: ReturnType<ObjectService["explain"]>) {
    const reason = typeof code === "string" && /^[A-Za-z_]{1,64}$/.test(code) ? code : undefined;
    super([status, reason].filter(Boolean).join(" ") || "no valid answer");
    this.status = status;
    this.reason = reason;
  }

  /** Whether the service rejected the request, so that a retry would not help. */
  get isRefusal(): boolean {
    return this.status !== undefined && this.status >= 400 && this.status < 500 && ![408, 429].includes(this.status);
  }
}

export type Request<Answer> = (service: ObjectService, signal: AbortSignal) => Promise<Answer>;

async function tryOnce<Answer>(service: ObjectService, request: Request<Answer>): Promise<Answer> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), SILENCE_MS_MAX);
  try {
    return await request(service, silence.signal);
  } catch (error) {
    if (error instanceof HeddleError) throw error;
    throw new RequestFailure(
      silence.signal.aborted ? { status: undefined, code: "ETIMEDOUT" } : service.explain(error),
    );
  } finally {
    clearTimeout(timer);
  }
}

/** Sends a request, and retries with backoff unless the service rejected it. */
export const send = <Answer>(service: ObjectService, request: Request<Answer>): Promise<Answer> =>
  pRetry(() => tryOnce(service, request), {
    ...RETRIES,
    shouldRetry: (error) => error instanceof RequestFailure && !error.isRefusal,
  });

/** For `catch` on a request about a store or a container: says what was being tried, then why it failed. */
export const explaining =
  (attempt: string) =>
  (error: unknown): never => {
    if (!(error instanceof RequestFailure)) throw error;
    const fail = (code: HeddleError["code"], cause: string) => {
      throw new HeddleError(code, `Cannot ${attempt} (${error.message}). ${cause}`);
    };
    if (!error.isRefusal) return fail("Unavailable", "The store does not answer as it should. Check its address.");
    if (error.status === 404) return fail("NodeNotFound", "It does not exist.");
    if (error.status === 409) return fail("Conflict", "Its name is taken, or it is still being deleted.");
    return fail("AccessDenied", "The store denied access. Check the credential, its rights and its expiry.");
  };
