import { once } from "node:events";
import { request as overHttp } from "node:http";
import { request as overHttps } from "node:https";
import { TLSSocket } from "node:tls";
import type { z } from "zod";
import type { Endpoint } from "../../../domain/extensions/diagnosis/settings.ts";
import { HeddleError, readSecret } from "../../kernel/public.ts";

const TIMEOUT_MS = 20_000;
const BODY_BYTES_MAX = 64e6;

/**
 * The message may be published, so it has only the system's error code, and not the address or the server's response.
 */
export class NoAnswer extends HeddleError {
  readonly reason: string;

  constructor(reason: string) {
    super("Unavailable", `There was no answer (${reason}).`);
    this.reason = reason;
  }
}

type Request = Readonly<{
  /** Appended to the endpoint's URL. */
  path?: string;
  query?: Readonly<Record<string, string | undefined>>;
  headers?: Readonly<Record<string, string>>;
  /** The body of a PATCH request. Without it, the request is a GET. */
  patch?: string;
  signal: AbortSignal;
}>;

export type Answer = Readonly<{ status: number; body: string; certifiedUntilMs: number | undefined }>;

/** Contacts only the given address: it does not follow redirects or use a proxy. */
export async function ask(endpoint: Endpoint & { user?: string | undefined }, request: Request): Promise<Answer> {
  const { path, query = {}, patch, signal } = request;
  const url = new URL(path ? endpoint.url.replace(/\/+$/, "") + path : endpoint.url);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const [token, ca] = await Promise.all([endpoint.token, endpoint.ca].map((one) => one && readSecret(one)));
  const authorization = endpoint.user
    ? `Basic ${Buffer.from(`${endpoint.user}:${token}`).toString("base64")}`
    : `Bearer ${token}`;
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const sent = (url.protocol === "https:" ? overHttps : overHttp)(url, {
      method: patch ? "PATCH" : "GET",
      headers: { ...request.headers, ...(token && { authorization }) },
      ca,
      agent: false,
      signal: AbortSignal.any([signal, timeout]),
    }).on("error", () => {}); // A later error also surfaces when the body is read.
    const [response] = await once(sent.end(patch), "response");
    const certificate = response.socket instanceof TLSSocket ? response.socket.getPeerCertificate() : undefined;
    let body = "";
    for await (const chunk of response.setEncoding("utf8")) {
      body += chunk;
      if (body.length > BODY_BYTES_MAX) throw new NoAnswer("too large");
    }
    return { status: response.statusCode, body, certifiedUntilMs: certificate && Date.parse(certificate.valid_to) };
  } catch (error) {
    if (error instanceof NoAnswer) throw error;
    const code = typeof error === "object" && error && "code" in error ? `${error.code}` : "unknown";
    throw new NoAnswer(timeout.aborted ? "ETIMEDOUT" : code);
  }
}

export function parseJson<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function refusal(status: number): HeddleError {
  const advice =
    status === 401 || status === 403 ? "Check the token and its rights." : "Check the server and its settings here.";
  return new HeddleError("Unavailable", `The server answered ${status}. ${advice}`);
}

export async function askFor<Value>(schema: z.ZodType<Value>, ...asked: Parameters<typeof ask>): Promise<Value> {
  const { status, body } = await ask(...asked);
  if (status !== 200) throw refusal(status);
  const value = parseJson(schema, body);
  if (value === undefined)
    throw new HeddleError("Unavailable", "The server's response is not in the expected format. Check the address.");
  return value;
}
