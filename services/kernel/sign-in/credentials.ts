import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import { concatMap, ignoreElements, map, merge, Observable } from "rxjs";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import {
  type Credential,
  credential as credentialKind,
  credentialPath,
  type Issue,
  type Purpose,
  standingOf,
} from "../../../domain/kernel/sign-in/credential.ts";
import type { Core } from "../core.ts";
import { at } from "../ports/clock.ts";

/** A credential whose secret has been shown to match. It may have expired, or been revoked. */
export type Proven = Credential & Readonly<{ id: string }>;

export type Issued = Readonly<{ id: string; secret: string; expiresMs: number }>;

/** The prefix lets secret scanners recognise it. */
const SECRET = /^heddle_([0-9a-f]{24})_[\w-]{43}$/;

const hashOf = (secret: string): string => hash("sha256", secret, "hex");

/** Issues and checks the secrets of tokens, sessions and links. It does not check permissions, so its callers must. */
export class Credentials {
  readonly #host: Core;

  constructor(host: Core) {
    this.#host = host;
  }

  async issue(
    wanted: Omit<Issue, "secretHash">,
    origin: Origin,
    id = randomBytes(12).toString("hex"),
  ): Promise<Issued> {
    if (!(await this.#host.access.isActive({ actor: wanted.user }))) {
      throw new HeddleError("AccessDenied", `There is no identity ${wanted.user}, or it is disabled.`);
    }
    const secret = `heddle_${id}_${randomBytes(32).toString("base64url")}`;
    const command = { type: "Issue", ...wanted, secretHash: hashOf(secret) } as const;
    await this.#host.streams.execute(credentialKind, credentialPath(id), command, origin, "likelyNew");
    return { id, secret, expiresMs: wanted.expiresMs };
  }

  /** Returns undefined for a secret that was never issued for this purpose. */
  async find(secret: string, purpose: Purpose): Promise<Proven | undefined> {
    const id = SECRET.exec(secret)?.[1];
    const found = id && (await this.read(id));
    if (!found || found.purpose !== purpose) return undefined;
    return timingSafeEqual(Buffer.from(found.secretHash), Buffer.from(hashOf(secret))) ? { ...found, id } : undefined;
  }

  async read(id: string): Promise<Credential | null> {
    return (await this.#host.streams.read(credentialKind, credentialPath(id))).state;
  }

  async requireActive(credential: Credential): Promise<void> {
    const standing = standingOf(credential, this.#host.clock.now());
    if (standing !== "active") throw new HeddleError("Unauthenticated", `This ${credential.purpose} is ${standing}.`);
    if (await this.#host.access.isActive({ actor: credential.user })) return;
    throw new HeddleError("Unauthenticated", `${credential.user} is disabled.`);
  }

  /** Fails with `Unauthenticated` once the credential expires or is revoked, on any host, or its user is disabled. */
  lapse$(credential: Proven): Observable<never> {
    const { feed, clock, access } = this.#host;
    const expiry$ = new Observable<void>((subscriber) => at(clock, credential.expiresMs, () => subscriber.next()));
    return merge(
      feed.heads$(credentialKind, credentialPath(credential.id)).pipe(map(({ state }) => state ?? credential)),
      merge(expiry$, access.changes$).pipe(map(() => credential)),
    ).pipe(
      concatMap((current) => this.requireActive(current)),
      ignoreElements(),
    );
  }

  async end(id: string, type: "Revoke" | "Redeem", origin: Origin): Promise<void> {
    await this.#host.streams.execute(credentialKind, credentialPath(id), { type }, origin);
  }
}
