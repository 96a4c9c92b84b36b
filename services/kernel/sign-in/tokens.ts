import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { isStorableText } from "../../../domain/kernel/json.ts";
import { ADMIN_PARTITION, idOf, parseSegment } from "../../../domain/kernel/path.ts";
import { quote } from "../../../domain/kernel/query/terms.ts";
import { CREDENTIALS, type Credential, standingOf } from "../../../domain/kernel/sign-in/credential.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import type { Page, PageRequest } from "../../../projections/kernel/page.ts";
import { SYSTEM } from "../identities.ts";
import { type Caller, call } from "../modules/operation.ts";
import { pageOf, paging, text } from "../modules/shapes.ts";

const DAY_MS = 86_400_000;

export type TokenOptions = Readonly<{
  /** A name that says what the token is for. */
  name?: string | undefined;
  /** The number of days until the token expires. Default: 90. */
  days?: number | undefined;
}>;

export type TokenView = Readonly<{
  id: string;
  user: string;
  name?: string | undefined;
  expiresAt: string;
  status: ReturnType<typeof standingOf>;
}>;

const token = z.object({ id: text, user: text, expiresAt: text, status: text });

const isGlobalAdmin = ({ host, origin }: Caller) => host.access.allows(origin, "All", ADMIN_PARTITION);

function viewOf({ host }: Caller, id: string, credential: Credential): TokenView {
  const { user, name, expiresMs } = credential;
  const status = standingOf(credential, host.clock.now());
  return { id, user, name, expiresAt: new Date(expiresMs).toISOString(), status };
}

/** `mesh.tokens`. A token acts as its user, and has no roles of its own. */
export const tokens = {
  /**
   * Creates a token for the caller. The secret is returned only once. Nobody can create a token for another user,
   * because that would give access to their data.
   */
  create: call("POST /tokens", {
    summary: "Create a personal token, which is shown only once",
    options: {
      name: text
        .max(200)
        .refine(isStorableText, "It holds NUL or broken Unicode.")
        .optional()
        .describe("A name that says what the token is for."),
      days: z
        .number()
        .positive()
        .max(3_650)
        .optional()
        .describe("The number of days until the token expires. Default: 90."),
    },
    output: token.extend({ token: text }),
    access: "checked inside",
    isConfidential: true,
    method:
      (caller) =>
      async ({ name, days = 90 }: TokenOptions = {}): Promise<TokenView & Readonly<{ token: string }>> => {
        const { host, origin } = caller;
        // Otherwise a token could renew itself for ever.
        const expiresMs = Math.min(host.clock.now() + Math.ceil(days * DAY_MS), origin.token?.expiresMs ?? Infinity);
        const wanted = { purpose: "token", user: origin.actor, name, expiresMs } as const;
        const { id, secret } = await host.credentials.issue(wanted, origin);
        return { ...viewOf(caller, id, { ...wanted, secretHash: "", isRevoked: false }), token: secret };
      },
    command: { usage: "tokens create", isPersonal: true, print: ({ token }) => token },
  }),

  /** Lists the caller's tokens, or everyone's for a global admin. */
  list: call("GET /tokens", {
    summary: "List your tokens, or everyone's if you are a global admin",
    options: paging,
    output: pageOf(token),
    access: "checked inside",
    method:
      (caller) =>
      async (request: PageRequest = {}): Promise<Page<TokenView>> => {
        const { actor } = caller.origin;
        const seesAll = await isGlobalAdmin(caller);
        const query = `namespace:${CREDENTIALS} content.purpose:token ${seesAll ? "" : `content.user:${quote(actor)}`}`;
        const { items, next } = await caller.host.meshFor(SYSTEM).query(query, request);
        const all = items.map(({ path, content }) => viewOf(caller, idOf(path), content as Credential));
        // A query ignores case, and ids do not.
        return { items: all.filter(({ user }) => seesAll || user === actor), next };
      },
    command: {
      usage: "tokens list",
      print: ({ id, user, status, expiresAt, name = "" }) =>
        `${id}  ${user}  ${status}  until ${expiresAt.slice(0, 10)}  ${oneLine(name)}`.trimEnd(),
      whenEmpty: "There are no tokens.",
    },
  }),

  /** Revokes one of the caller's tokens. A global admin can revoke anyone's. */
  revoke: call("DELETE /tokens", {
    summary: "Revoke a token, and end its live subscriptions",
    args: { id: text.describe("The token's id.") },
    isRepeatable: true,
    access: "checked inside",
    method:
      (caller) =>
      async (id: string): Promise<void> => {
        const { host, origin } = caller;
        const found = await host.credentials.read(parseSegment(id, "token id"));
        if (!found || (found.user !== origin.actor && !(await isGlobalAdmin(caller)))) {
          throw new HeddleError("NodeNotFound", "You have no token with that id. Run heddle tokens list.");
        }
        await host.credentials.end(id, "Revoke", origin);
      },
    command: {
      usage: "tokens revoke <id>",
      print: (_, { id }) => `Revoked ${id}.`,
      json: (_, { id }) => ({ revoked: id }),
    },
  }),
};
