import type { Command } from "commander";
import type { Policy } from "../../../domain/kernel/access/kinds.ts";
import type { Permission } from "../../../domain/kernel/access/permissions.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import type { ScopeRules } from "../../../services/kernel/access/access-control.ts";
import { listing, reading } from "../../cli/answers.ts";
import { show } from "../../cli/format.ts";
import type { Commands, Task } from "../../cli/task.ts";
import type { MeshApi } from "../../client/mesh-api.ts";

type Change = (describe: string, change: (access: MeshApi["access"]) => Promise<unknown>) => void;
type Perform = (task: Task) => void;

function identityCommands(program: Command, perform: Perform, change: Change): void {
  const users = program.command("users").description("manage users and service identities");
  users
    .command("list")
    .description("list them")
    .action(() =>
      perform(
        listing(
          ({ mesh }) => mesh.access.identities(),
          ({ id, name = id, disabled }) =>
            oneLine(`${id}${name === id ? "" : ` (${name})`}${disabled ? ", disabled" : ""}`),
          "There are none.",
        ),
      ),
    );
  users
    .command("add <id>")
    .description("create a user, with a partition of the same name")
    .option("--name <name>", "the name to show")
    .action((id: string, options: { name?: string }) =>
      change(`Created ${id}.`, (access) => access.createUser(id, options)),
    );
  users
    .command("add-service <name>")
    .description("create the service identity service:NAME")
    .action((name: string) => change(`Created service:${name}.`, (access) => access.createService(name)));
  for (const verb of ["disable", "enable"]) {
    users
      .command(`${verb} <id>`)
      .description(`${verb} a user or service`)
      .action((id: string) => change(`${id} is ${verb}d.`, (access) => access.setDisabled(id, verb === "disable")));
  }
}

function partitionCommands(program: Command, perform: Perform, change: Change): void {
  const partitions = program.command("partitions").description("manage partitions");
  partitions
    .command("list")
    .description("list them, with their owners")
    .action(() =>
      perform(
        listing(
          ({ mesh }) => mesh.access.partitions(),
          ({ name, owner }) => `${name} (${owner})`,
          "There are none.",
        ),
      ),
    );
  partitions
    .command("add <name>")
    .description("create a partition")
    .option("--owner <subject>", "its first Admin (default: you)")
    .action((name: string, options: { owner?: string }) =>
      change(`Created ${name}.`, (access) => access.createPartition(name, options)),
    );
}

function groupCommands(program: Command, change: Change): void {
  const groups = program.command("groups").description("manage groups, which are named by their paths");
  groups
    .command("add <partition> <name>")
    .description("create the group PARTITION/_Group/NAME")
    .action((partition: string, name: string) =>
      change(`Created ${partition}/_Group/${name}.`, (access) => access.createGroup(partition, name)),
    );
  groups
    .command("join <group> <member>")
    .description("add a user, service or group")
    .action((group: string, member: string) =>
      change(`${member} is in ${group}.`, (access) => access.addMember(group, member)),
    );
  groups
    .command("leave <group> <member>")
    .description("remove one")
    .action((group: string, member: string) =>
      change(`${member} is not in ${group}.`, (access) => access.removeMember(group, member)),
    );
}

function describeRules({ policy, grants }: ScopeRules): string {
  const lines = grants.flatMap(({ subject, roles }) =>
    Object.entries(roles).map(([role, standing]) => `${subject}: ${role} ${standing}`),
  );
  if (Object.keys(policy).length > 0) lines.push(`Policy: ${JSON.stringify(policy)}`);
  return lines.join("\n") || "Nothing is said at this scope.";
}

const ASSIGNMENTS = {
  grant: ["give a subject a role at and below a scope", "has"],
  deny: ["take a role from a subject at and below a scope", "is denied"],
  revoke: ["undo a grant or denial made at exactly this scope", "is no longer granted or denied"],
} as const;

function ruleCommands(program: Command, perform: Perform, change: Change): void {
  const rules = program.command("access").description("manage roles, grants and policies");
  for (const verb of ["grant", "deny", "revoke"] as const) {
    const [description, outcome] = ASSIGNMENTS[verb];
    rules
      .command(`${verb} <scope> <subject> <role>`)
      .description(description)
      .action((scope: string, subject: string, role: string) =>
        change(`${subject} ${outcome} ${role} at ${scope}.`, (access) => access[verb](scope, subject, role)),
      );
  }
  rules
    .command("role <partition> <name> <permissions...>")
    .description("define a role for a partition's grants")
    .action((partition: string, name: string, permissions: Permission[]) =>
      change(`Defined ${name}.`, (access) => access.defineRole(partition, name, permissions)),
    );
  rules
    .command("policy <scope>")
    .description("replace a scope's policy; without options, remove it")
    .option("--cap <permissions...>", "nobody has more than these")
    .option("--breaks-inheritance", "drop roles and caps from above")
    .option("--public-read", "let everyone read")
    .action((scope: string, policy: Policy) =>
      change(`Set the policy of ${scope}.`, (access) => access.setPolicy(scope, policy)),
    );
  rules
    .command("show <scope>")
    .description("show what is said at exactly this scope")
    .action((scope: string) => perform(reading(({ mesh }) => mesh.access.rulesAt(scope), describeRules)));
  rules
    .command("check <path> [identity]")
    .description("show the permissions that an identity ends up with")
    .action((path: string, identity: string | undefined) =>
      perform(
        reading(
          ({ mesh }) => mesh.access.permissions(path, identity),
          (held) => held.join(", ") || "None.",
        ),
      ),
    );
}

export const accessCommands: Commands = (program, perform) => {
  const change: Change = (outcome, make) =>
    perform({
      access: "writes",
      async run(session) {
        await make(session.mesh.access);
        await show(session, { ok: true }, () => outcome);
      },
    });
  identityCommands(program, perform, change);
  partitionCommands(program, perform, change);
  groupCommands(program, change);
  ruleCommands(program, perform, change);
};
