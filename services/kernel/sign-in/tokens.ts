import { z } from "zod";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isStorableText } from "../../../domain/kernel/json.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, idOf, parseSegment } from "../../../domain/kernel/path.ts";
import { quote } from "../../../domain/kernel/query/terms.ts";
import { CREDENTIALS, type Credential, standingOf } from "../../../domain/kernel/sign-in/credential.ts";
import type { Page, PageRequest } from "../../../projections/kernel/page.ts";
import type { Host } from "../host.ts";
import { SYSTEM } from "../identities.ts";

const DAY_MS = 86_400_000;

const tokenOptions = z.object({
  /** What it is for. */
  name: z.string().max(200).refine(isStorableText, "It holds NUL or broken Unicode.").optional(),
  /** Until it expires. */
  days: z.number().positive().max(3_650).default(90),
});
export type TokenOptions = z.input<typeof tokenOptions>;

export type TokenView = Readonly<{
  id: string;
  user: string;
  name?: string | undefined;
  expiresAt: string;
  status: ReturnType<typeof standingOf>;
}>;

/** `mesh.tokens`. A token stands for its user, and carries no roles of its own. */
export class Tokens {
  readonly #host: Host;
  readonly #origin: Origin;

  constructor(host: Host, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Always for the caller: to make one for another user would be to get their data. The secret is shown only now. */
  async create(options: TokenOptions = {}): Promise<TokenView & Readonly<{ token: string }>> {
    const { name, days } = parseArgument(tokenOptions, options, "The token");
    const { actor: user, token } = this.#origin;
    // Otherwise a token could renew itself for ever.
    const expiresMs = Math.min(this.#host.clock.now() + Math.ceil(days * DAY_MS), token?.expiresMs ?? Infinity);
    const wanted = { purpose: "token", user, name, expiresMs } as const;
    const { id, secret } = await this.#host.credentials.issue(wanted, this.#origin);
    return { ...this.#view(id, { ...wanted, secretHash: "", isRevoked: false }), token: secret };
  }

  /** The caller's own, or for a global admin everyone's. */
  async list(request: PageRequest = {}): Promise<Page<TokenView>> {
    const { actor } = this.#origin;
    const seesAll = await this.#isGlobalAdmin();
    const query = `namespace:${CREDENTIALS} content.purpose:token ${seesAll ? "" : `content.user:${quote(actor)}`}`;
    const { items, next } = await this.#host.meshFor(SYSTEM).query(query, request);
    const tokens = items.map(({ path, content }) => this.#view(idOf(path), content as Credential));
    // A query ignores case, and ids do not.
    return { items: tokens.filter(({ user }) => seesAll || user === actor), next };
  }

  /** One of the caller's own, or for a global admin anyone's. Its live subscriptions end. */
  async revoke(id: string): Promise<void> {
    const { credentials } = this.#host;
    const found = await credentials.read(parseSegment(id, "token id"));
    if (!found || (found.user !== this.#origin.actor && !(await this.#isGlobalAdmin()))) {
      throw new HeddleError("NodeNotFound", "You have no token with that id. Run heddle tokens list.");
    }
    await credentials.end(id, "Revoke", this.#origin);
  }

  #isGlobalAdmin(): Promise<boolean> {
    return this.#host.access.allows(this.#origin, "All", ADMIN_PARTITION);
  }

  #view(id: string, credential: Credential): TokenView {
    const { user, name, expiresMs } = credential;
    const status = standingOf(credential, this.#host.clock.now());
    return { id, user, name, expiresAt: new Date(expiresMs).toISOString(), status };
  }
}
