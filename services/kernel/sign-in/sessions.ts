import { OWNER_ID } from "../../../domain/kernel/access/subjects.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import type { Host } from "../host.ts";
import { OWNER } from "../identities.ts";
import type { Issued, Proven } from "./credentials.ts";

const HOUR_MS = 3_600_000;
const LINK_LIFE_MS = HOUR_MS;
const SESSION_LIFE_MS = 12 * HOUR_MS;

/** The id is fixed, so that the log shows whether a first link was ever issued. */
const FIRST_LINK_ID = "0".repeat(24);

/** Issues a sign-in link. Only whoever runs the host can ask for one, so the user needs no other proof. */
export const issueLink = ({ credentials, clock }: Host, user: string, id?: string): Promise<Issued> =>
  credentials.issue({ purpose: "link", user, expiresMs: clock.now() + LINK_LIFE_MS }, OWNER, id);

/** Issues a sign-in link for `owner`, but only once per log. */
export async function issueFirstLink(host: Host): Promise<Issued | undefined> {
  try {
    return await issueLink(host, OWNER_ID, FIRST_LINK_ID);
  } catch (error) {
    if (hasCode(error, "NodeAlreadyExists")) return undefined;
    throw error;
  }
}

/** Starts a session for an authenticated user. Their logon actions run in the background. */
export async function startSession(host: Host, user: string): Promise<Issued> {
  const origin = { actor: user };
  const expiresMs = host.clock.now() + SESSION_LIFE_MS;
  const session = await host.credentials.issue({ purpose: "session", user, expiresMs }, origin);
  host.signedIn(origin);
  return session;
}

/** If a link is redeemed several times at once, only one caller gets a session. */
export async function redeemLink(host: Host, { id, user }: Proven): Promise<Issued> {
  await host.credentials.end(id, "Redeem", { actor: user });
  return startSession(host, user);
}
