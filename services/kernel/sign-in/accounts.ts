import { randomUUID } from "node:crypto";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { account, accountPath } from "../../../domain/kernel/sign-in/account.ts";
import { derivedId } from "../derived-id.ts";
import { SYSTEM } from "../identities.ts";
import type { Kernel } from "../kernel.ts";

/** A person as an identity provider describes them. Only `issuer` and `subject` identify them. */
export type Person = Readonly<{
  issuer: string;
  subject: string;
  name: string | undefined;
  verifiedEmail: string | undefined;
}>;

/** Returns false if the id is invalid or is taken, ignoring case. */
async function tryCreate(host: Kernel, id: string, name: string | undefined): Promise<boolean> {
  const rules = await host.access.rules();
  if ([...rules.identityIds(), ...rules.scopes()].some((taken) => taken.toLowerCase() === id)) return false;
  try {
    await host.meshFor(SYSTEM).access.createUser(id, { name });
    return true;
  } catch (error) {
    if (hasCode(error, "NodeAlreadyExists") || hasCode(error, "InvalidArgument")) return false;
    throw error;
  }
}

/**
 * A name that the person chose is never used as the whole id, because it could claim the name of a future partition.
 */
async function createUser(host: Kernel, { name, verifiedEmail }: Person): Promise<string> {
  const email = verifiedEmail?.normalize().toLowerCase();
  if (email?.includes("@") && (await tryCreate(host, email, name))) return email;
  const words = name?.toLowerCase().match(/[a-z0-9]+/g) ?? ["user"];
  for (;;) {
    const id = `${words.join("-").slice(0, 40)}-${randomUUID().slice(0, 8)}`;
    if (await tryCreate(host, id, name)) return id;
  }
}

/**
 * Returns the person's user, and creates it at their first sign-in. An account is linked only to a user that was just
 * created for it, so a crash between the two writes leaves an unused user and never gives access to someone else's.
 */
export async function userFor(host: Kernel, person: Person): Promise<string> {
  const { issuer, subject } = person;
  const path = accountPath(derivedId(issuer, subject));
  const { state } = await host.streams.read(account, path);
  if (state) return state.user;
  const user = await createUser(host, person);
  const { head } = await host.streams.execute(account, path, { issuer, subject, user }, SYSTEM);
  return head.state?.user ?? user;
}
