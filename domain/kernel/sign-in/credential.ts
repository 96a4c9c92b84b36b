import { type Decider, emit, notFound, nothing, refuse } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { ADMIN_PARTITION } from "../path.ts";

/** A token is for a program, a session for a browser, and a link is traded once for a session. */
export type Purpose = "token" | "session" | "link";

export type Issue = Readonly<{
  purpose: Purpose;
  user: string;
  name?: string | undefined;
  /** The SHA-256 of a secret of 256 random bits, which is stored nowhere. */
  secretHash: string;
  expiresMs: number;
}>;

export type Credential = Issue & Readonly<{ isRevoked: boolean }>;

export type CredentialCommand = ({ type: "Issue" } & Issue) | { type: "Revoke" } | { type: "Redeem" };
export type CredentialEvent = ({ type: "CredentialIssued" } & Issue) | { type: "CredentialRevoked" | "LinkRedeemed" };

export const CREDENTIALS = `${ADMIN_PARTITION}/_Credential`;

export const credentialPath = (id: string): string => `${CREDENTIALS}/${id}`;

export function standingOf({ isRevoked, expiresMs }: Credential, nowMs: number): "active" | "expired" | "revoked" {
  if (isRevoked) return "revoked";
  return nowMs < expiresMs ? "active" : "expired";
}

function evolve(state: Credential | null, event: CredentialEvent): Credential | null {
  if (event.type !== "CredentialIssued") return state && { ...state, isRevoked: true };
  const { type: _, ...issue } = event;
  return { ...issue, isRevoked: false };
}

export const credential: Decider<Credential, CredentialCommand, CredentialEvent> &
  NodeKind<Credential, CredentialEvent> = {
  category: "credential",
  ...builtIn({ nodeType: "Credential", paths: /^Admin\/_Credential\/[^/]+$/, evolveListed: evolve }),
  evolve,

  decide(state, command, { path, nowMs }) {
    if (command.type === "Issue") {
      return state
        ? refuse("NodeAlreadyExists", `${path} has been issued already.`)
        : emit({ ...command, type: "CredentialIssued" });
    }
    if (!state) return notFound(path);
    if (command.type === "Revoke") return state.isRevoked ? nothing : emit({ type: "CredentialRevoked" });
    return standingOf(state, nowMs) === "active"
      ? emit({ type: "LinkRedeemed" })
      : refuse("Unauthenticated", "This link has been used, or has expired. Run heddle login for a new link.");
  },
};
