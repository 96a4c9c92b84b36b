import { documentAt } from "../../../domain/kernel/access/places.ts";
import type { Rules } from "../../../domain/kernel/access/rules.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { isWithin } from "../../../domain/kernel/path.ts";
import type { Access } from "../../kernel/access/access.ts";

/**
 * The rules that remove rights at a scope. A break in inheritance includes the grants at that scope, as nobody could
 * read there without them.
 */
function restrictionsAt(rules: Rules, scope: string) {
  const { cap, breaksInheritance } = rules.policyAt(scope);
  const rulings = rules.subjectsAt(scope).flatMap((subject) =>
    Object.entries(rules.rolesAt(scope, subject) ?? {})
      .filter(([, standing]) => standing === "denied" || breaksInheritance)
      .map(([role, standing]) => ({ subject, role, standing })),
  );
  return { rulings, policy: cap || breaksInheritance ? { cap, breaksInheritance } : undefined };
}

/** The scopes at and below a path that have a denial, a cap or a break in inheritance. */
export const restrictedWithin = (rules: Rules, path: string): readonly string[] =>
  rules.scopes().filter((scope) => {
    if (!isWithin(scope, path)) return false;
    const { rulings, policy } = restrictionsAt(rules, scope);
    return rulings.length > 0 || policy !== undefined;
  });

export type Move = Readonly<{ from: string; to: string }>;

/**
 * Copies restrictions between scopes, without an access check. An existing rule for the same role, or an existing
 * policy, is kept. All are read before any is written, so that in a chain of renames each moves only one step.
 */
export async function copyRestrictions(access: Access, moves: readonly Move[], origin: Origin): Promise<void> {
  const rules = await access.rules();
  for (const { to, rulings, policy } of moves.map(({ from, to }) => ({ to, ...restrictionsAt(rules, from) }))) {
    for (const ruling of rulings)
      if (!rules.rolesAt(to, ruling.subject)?.[ruling.role]) await access.assign({ ...ruling, scope: to }, origin);
    if (policy && Object.keys(rules.policyAt(to)).length === 0) await access.setPolicy(to, policy, origin);
  }
}

const movesWithin = (rules: Rules, { from, to }: Move): readonly Move[] =>
  restrictedWithin(rules, from).map((scope) => ({ from: scope, to: `${to}${scope.slice(from.length)}` }));

/** Like `copyRestrictions`, for places and all places below them. */
export async function carryRestrictions(access: Access, moves: readonly Move[], origin: Origin): Promise<void> {
  const rules = await access.rules();
  await copyRestrictions(
    access,
    moves.flatMap((move) => movesWithin(rules, move)).filter(({ from }) => !documentAt(from)),
    origin,
  );
}

/** Like `copyRestrictions`, from the documents' nodes of one collection to those with the same bytes in another. */
export async function carryNodeRestrictions(access: Access, move: Move, origin: Origin): Promise<void> {
  await copyRestrictions(
    access,
    movesWithin(await access.rules(), move).filter(({ from }) => documentAt(from)),
    origin,
  );
}
