import { OWNER_ID } from "../../../domain/kernel/access/subjects.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import type { Host } from "../host.ts";
import { OWNER } from "../identities.ts";
import type { Issued, Proven } from "./credentials.ts";

const HOUR_MS = 3_600_000;
const LINK_LIFE_MS = HOUR_MS;
const SESSION_LIFE_MS = 12 * HOUR_MS;

/** Fixed, so that the log tells whether a host has ever started. */
const FIRST_LINK_ID = "0".repeat(24);

/** For whoever runs the host, who vouches for the user. */
export const issueLink = ({ credentials, clock }: Host, user: string, id?: string): Promise<Issued> =>
  credentials.issue({ purpose: "link", user, expiresMs: clock.now() + LINK_LIFE_MS }, OWNER, id);

/** A link for `owner`, to the first caller in the life of a log. */
export async function issueFirstLink(host: Host): Promise<Issued | undefined> {
  try {
    return await issueLink(host, OWNER_ID, FIRST_LINK_ID);
  } catch (error) {
    if (hasCode(error, "NodeAlreadyExists")) return undefined;
    throw error;
  }
}

/** For a user who has just proved who they are. Their logon actions run beside the sign-in. */
export async function startSession(host: Host, user: string): Promise<Issued> {
  const origin = { actor: user };
  const expiresMs = host.clock.now() + SESSION_LIFE_MS;
  const session = await host.credentials.issue({ purpose: "session", user, expiresMs }, origin);
  host.signedIn(origin);
  return session;
}

/** Of several who redeem a link at once, one gets a session. */
export async function redeemLink(host: Host, { id, user }: Proven): Promise<Issued> {
  await host.credentials.end(id, "Redeem", { actor: user });
  return startSession(host, user);
}
