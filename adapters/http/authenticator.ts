import { hash } from "node:crypto";
import { isIP } from "node:net";
import type { FastifyReply, FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Purpose } from "../../domain/kernel/sign-in/credential.ts";
import type { Host } from "../../services/kernel/host.ts";
import type { Caller } from "../../services/kernel/modules/operation.ts";
import type { Issued, Proven } from "../../services/kernel/sign-in/credentials.ts";
import { RateLimit } from "./limits.ts";

export type HttpCaller = Caller<Host> & Readonly<{ credential: Proven }>;

const GUESSES_PER_MINUTE = 20;
const TOO_MANY_GUESSES = "Too many wrong credentials have come from this address. Wait a minute.";

const hostOf = (url: string | undefined): URL | null => URL.parse(url ?? "");

/** Decides which identity a request comes from. */
export class Authenticator {
  readonly #host: Host;
  readonly #publicUrl: URL | undefined;
  readonly #guesses = new RateLimit(GUESSES_PER_MINUTE, 60, TOO_MANY_GUESSES);
  /**
   * Hashes of secrets that were accepted before. They keep working while someone at the same address is rate-limited.
   */
  readonly #matched = new LRUCache<string, true>({ max: 100_000 });

  constructor(host: Host, publicUrl: URL | undefined) {
    this.#host = host;
    this.#publicUrl = publicUrl;
  }

  /** Prevents DNS rebinding, in which a page points its own domain at this host to pass as the same origin. */
  requireOwnName({ headers }: FastifyRequest): void {
    const name = hostOf(`http://${headers.host}`)?.hostname ?? "";
    if (name === "localhost" || name === this.#publicUrl?.hostname || isIP(name.replace(/^\[|\]$/g, ""))) return;
    throw new HeddleError(
      "AccessDenied",
      "This host does not accept requests for that host name. To allow the name, start the host with --public-url.",
    );
  }

  async admit(request: FastifyRequest): Promise<HttpCaller> {
    const { authorization } = request.headers;
    const secret = authorization?.replace(/^Bearer +/i, "") ?? this.#sessionOf(request);
    if (!secret) throw new HeddleError("Unauthenticated", "Sign in, or send a token: Authorization: Bearer TOKEN.");
    const credential = await this.prove(request, secret, authorization ? "token" : "session");
    await this.#host.credentials.requireActive(credential);
    const { user, expiresMs } = credential;
    const origin = { actor: user, token: authorization ? { expiresMs } : undefined };
    return { host: this.#host, origin, mesh: this.#host.meshFor(origin), credential };
  }

  async prove({ ip }: FastifyRequest, secret: string, purpose: Purpose): Promise<Proven> {
    const known = hash("sha256", secret, "base64");
    const credential = await this.#host.credentials.find(secret, purpose);
    if (!credential) {
      await this.#guesses.spend(ip);
      throw new HeddleError("Unauthenticated", `This ${purpose} is not valid on this host.`);
    }
    // Over the limit, a correct guess gets the same response as a wrong one.
    if (!this.#matched.get(known) && (await this.#guesses.isSpent(ip))) {
      throw new HeddleError("RateLimited", TOO_MANY_GUESSES);
    }
    this.#matched.set(known, true);
    return credential;
  }

  get cookieOptions() {
    return { path: "/", httpOnly: true, secure: this.#publicUrl?.protocol === "https:" };
  }

  /** The name includes the port, because cookies ignore ports and one machine may run several hosts. */
  cookieName({ socket }: FastifyRequest, what: "session" | "sign_in"): string {
    return this.cookieOptions.secure
      ? `__Host-heddle_${what}`
      : `heddle_${what}_${this.#publicUrl?.port ?? socket.localPort}`;
  }

  setSession(reply: FastifyReply, { secret, expiresMs }: Issued): FastifyReply {
    const options = { ...this.cookieOptions, sameSite: "strict", expires: new Date(expiresMs) } as const;
    return reply.setCookie(this.cookieName(reply.request, "session"), secret, options);
  }

  /** SameSite allows pages on other ports and sibling domains, so this also checks the request's origin headers. */
  #sessionOf(request: FastifyRequest): string | undefined {
    const session = request.cookies[this.cookieName(request, "session")];
    if (!session) return undefined;
    const { origin, host, "sec-fetch-site": site = "none" } = request.headers;
    const from = hostOf(origin)?.host;
    const isOurs = from !== undefined && (from === host || from === this.#publicUrl?.host);
    const isPlainRead = origin === undefined && request.method === "GET";
    if ((site === "same-origin" || site === "none") && (isOurs || isPlainRead)) return session;
    throw new HeddleError(
      "AccessDenied",
      "A session works only on this host's own pages. From anywhere else, send a token.",
    );
  }
}

declare module "fastify" {
  interface FastifyRequest {
    /** Set on every route that is not public. */
    caller: HttpCaller;
  }
  interface FastifyContextConfig {
    /** The route needs no credential. */
    isPublic?: boolean;
  }
}

export const PUBLIC = { config: { isPublic: true } } as const;
