import { once } from "node:events";
import { request as overHttp } from "node:http";
import { request as overHttps } from "node:https";
import { TLSSocket } from "node:tls";
import type { z } from "zod";
import type { Endpoint } from "../../../domain/extensions/diagnosis/settings.ts";
import { HeddleError, readSecret } from "../../kernel/public.ts";

const TIMEOUT_MS = 20_000;
const BODY_BYTES_MAX = 64e6;

/** It holds the system's name for the error, and neither the address nor the server's words, as it may be published. */
export class NoAnswer extends HeddleError {
  readonly reason: string;

  constructor(reason: string) {
    super("Unavailable", `There was no answer (${reason}).`);
    this.reason = reason;
  }
}

type Request = Readonly<{
  /** Is added to the endpoint's address. */
  path?: string;
  query?: Readonly<Record<string, string | undefined>>;
  headers?: Readonly<Record<string, string>>;
  /** Makes it a PATCH. */
  patch?: string;
  signal: AbortSignal;
}>;

export type Answer = Readonly<{ status: number; body: string; certifiedUntilMs: number | undefined }>;

/** Asks the given address and no other: it follows no redirect, and uses no proxy. */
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
    }).on("error", () => {}); // After the answer has begun, its body fails too.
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
    throw new HeddleError("Unavailable", "The answer is of another protocol. Check the address.");
  return value;
}
