import { type Decider, emit, nothing } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { ADMIN_PARTITION } from "../path.ts";

/** Permanently links a person's account at an identity provider to the user that was created for them. */
export type Account = Readonly<{ issuer: string; subject: string; user: string }>;

type AccountLinked = { type: "AccountLinked" } & Account;

export const accountPath = (id: string): string => `${ADMIN_PARTITION}/_Account/${id}`;

const evolve = (_: Account | null, { issuer, subject, user }: AccountLinked): Account => ({ issuer, subject, user });

export const account: Decider<Account, Account, AccountLinked> & NodeKind<Account, AccountLinked> = {
  category: "account",
  ...builtIn({ nodeType: "SignInAccount", paths: /^Admin\/_Account\/[^/]+$/, evolveListed: evolve }),
  evolve,
  decide: (state, wanted) => (state ? nothing : emit({ type: "AccountLinked", ...wanted })),
};
