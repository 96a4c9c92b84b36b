import { resolve } from "node:path";
import { Argument, type Command, Option } from "commander";
import { FIELD_TYPES, type FieldType } from "../../../domain/documents/fields/definition.ts";
import { alternativesIn } from "../../../domain/documents/labelling/example-files.ts";
import type { TermSet } from "../../../domain/documents/labelling/taxonomy.ts";
import { counted, oneLine } from "../../../domain/kernel/wording.ts";
import type { PackScope } from "../../../services/documents/taxonomy/pack-scope.ts";
import type { TaxonomyView } from "../../../services/documents/taxonomy/taxonomy.ts";
import { reading } from "../../cli/answers.ts";
import { show } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";
import { readText } from "../../kernel/text-files.ts";

const SETS = { role: "roles", type: "messageTypes", kind: "addressKinds", field: "fields" } as const satisfies Record<
  string,
  TermSet
>;
const HEADINGS = { roles: "Roles", messageTypes: "Message types", addressKinds: "Address kinds", fields: "Fields" };

type Flags = PackScope & {
  later?: boolean;
  description?: string;
  example?: string[];
  examples?: string;
  type?: FieldType;
  caption?: string[];
  weakCaption?: string[];
  otherCaption?: string[];
  messageType?: string[];
};

export const withScope = (command: Command): Command =>
  command
    .option("--partition <name>", 'the partition (default: "default")')
    .option("--pack <name>", "the pack (default: the pack of the partition's last ingestion)");

const describe = (taxonomy: TaxonomyView): string =>
  [
    `${taxonomy.partition}, with the pack ${taxonomy.pack}: version ${taxonomy.version}`,
    ...Object.values(SETS).flatMap((set) => [
      `\n${HEADINGS[set]}`,
      ...taxonomy[set].map((term) => {
        const { name, description, from } = term;
        const size =
          "examples" in term ? counted(term.examples.length, "example") : counted(term.captions.length, "caption");
        const own = from === "partition" ? ` (own, ${size})` : "";
        return `  ${name.padEnd(18)} ${oneLine(description)}${own}`;
      }),
      ...taxonomy.removed.filter((one) => one.set === set).map(({ name }) => `  ${name.padEnd(18)} (removed)`),
    ]),
  ].join("\n");

function examplesOf({ workingFolder }: Session, { example, examples }: Flags) {
  if (examples === undefined) return example;
  return [...(example ?? []), ...alternativesIn(readText(resolve(workingFolder, examples)))];
}

export const taxonomyCommands: Commands = (program, perform) => {
  const taxonomy = program
    .command("taxonomy")
    .description("show or change a partition's roles, message types, address kinds and fields");

  withScope(taxonomy.command("show", { isDefault: true }))
    .description("list a partition's roles, message types, address kinds and fields")
    .action((scope: PackScope) => perform(reading(({ mesh }) => mesh.taxonomy.get(scope), describe)));

  const change = (
    verb: string,
    apply: (session: Session, set: TermSet, name: string, scope: PackScope, flags: Flags) => Promise<TaxonomyView>,
  ) =>
    withScope(taxonomy.command(verb))
      .addArgument(
        new Argument("<set>", "whether the label is a role, a message type, an address kind or a field").choices(
          Object.keys(SETS),
        ),
      )
      .argument("<name>", "the label's name, in lower-case words joined by hyphens")
      .option("--later", "leave training and relabelling to a running host, heddle labels learn, or the next ingestion")
      .action((set: keyof typeof SETS, name: string, flags: Flags) =>
        perform({
          access: flags.later ? "writes" : "runs jobs",
          async run(session: Session) {
            const { partition, pack } = flags;
            const changed = await apply(session, SETS[set], name, { partition, pack }, flags);
            const learned = flags.later ? undefined : await session.mesh.labels.learn({ partition });
            if (learned) await session.terminal.complain(`Relabelled ${counted(learned.relabelled, "document")}.`);
            await show(session, changed, describe);
          },
        }),
      );

  change("define", (session, set, name, scope, flags) =>
    session.mesh.taxonomy.define(
      set,
      name,
      {
        description: flags.description,
        examples: examplesOf(session, flags),
        type: flags.type,
        captions: flags.caption,
        weakCaptions: flags.weakCaption,
        otherCaptions: flags.otherCaption,
        messageTypes: flags.messageType,
      },
      scope,
    ),
  )
    .description("add a label or a field, or change its definition")
    .option("--description <text>", "what the label means")
    .option("--example <text...>", 'example texts, such as "Translated by {interpreter}"')
    .option("--examples <file>", "a file with one example on each line, or with examples separated by --- lines")
    .addOption(new Option("--type <type>", "the type of a field's value").choices(FIELD_TYPES))
    .option("--caption <text...>", 'the words that announce a field\'s value, such as "order number"')
    .option("--weak-caption <text...>", "words that announce the value only if no better caption does")
    .option("--other-caption <text...>", "words that announce another value")
    .option("--message-type <type...>", "the message types that have the field (default: all)");
  change("remove", ({ mesh }, set, name, scope) => mesh.taxonomy.remove(set, name, scope)).description(
    "remove a label",
  );
  change("reset", ({ mesh }, set, name, scope) => mesh.taxonomy.reset(set, name, scope)).description(
    "restore the pack's default for a label",
  );
};
