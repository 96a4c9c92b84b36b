// The test oracle: the access rule as the manual states it, for one user who is in one group.
import type { World } from "../../simulation/world.ts";
import { range } from "../../support/scratch.ts";
import { collectionOf, FOLDERS, PARTITIONS, type Plan } from "./plan.ts";

export const USER = "eve";
export const GROUP = "acme/_Group/staff";
const ROLES = ["Viewer", "Editor", "Admin"];

export type Rule = { verb: "grant" | "deny"; scope: string; subject: string; role: string };

const scopesDownTo = (path: string) => path.split("/").map((_, index, all) => all.slice(0, index + 1).join("/"));

function rolesAt(rules: Rule[], path: string): string[] {
  const held = new Set<string>();
  for (const scope of scopesDownTo(path)) {
    const here = rules.filter((rule) => rule.scope === scope);
    for (const { verb, role } of here) if (verb === "grant") held.add(role);
    for (const { verb, role } of here) if (verb === "deny") held.delete(role);
  }
  return [...held];
}

export const mayRead = (rules: Rule[], path: string) => rolesAt(rules, path).length > 0;

/** A later rule for the same scope, subject and role replaces the earlier one. */
const withRule = (rules: Rule[], added: Rule): Rule[] => [
  ...rules.filter(
    ({ scope, subject, role }) => scope !== added.scope || subject !== added.subject || role !== added.role,
  ),
  added,
];

/** Random rules, and then denials until the user can read nothing in which the twins differ. */
export function rulesHiding(world: World, { nodes, files }: Plan): Rule[] {
  const items = [...nodes, ...files];
  const folders = PARTITIONS.flatMap((partition) =>
    [partition, collectionOf(partition)].flatMap((root) => [root, ...FOLDERS.map((folder) => `${root}/${folder}`)]),
  );
  const rule = (verb: Rule["verb"], scope: string, role = world.pick(ROLES)): Rule => ({
    verb,
    scope,
    role,
    subject: world.pick([USER, GROUP]),
  });
  let rules = [
    ...PARTITIONS.filter(() => world.chance(0.8)).map((partition) => rule("grant", partition)),
    ...range(world.between(0, 5)).map(() =>
      rule(world.pick(["grant", "deny"] as const), world.chance(0.6) ? world.pick(folders) : world.pick(items).path),
    ),
  ].reduce(withRule, []);
  for (;;) {
    const exposed = items.find(({ path, isSecret }) => isSecret && mayRead(rules, path));
    if (!exposed) return rules;
    const scope = world.chance(0.7) ? exposed.path : world.pick(scopesDownTo(exposed.path).slice(-2));
    rules = withRule(rules, rule("deny", scope, rolesAt(rules, exposed.path)[0]));
  }
}
