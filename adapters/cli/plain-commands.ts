import { Argument, type Command, Option } from "commander";
import { z } from "zod";
import { PAGE_ITEMS_MAX, type Page } from "../../projections/kernel/page.ts";
import { signatureOf } from "../../services/kernel/modules/api.ts";
import type { Declarations } from "../../services/kernel/modules/module.ts";
import type { Command as Described, Operation } from "../../services/kernel/modules/operation.ts";
import { argumentsOf, MESH } from "../../services/kernel/modules/signature.ts";
import { paging } from "./answers.ts";
import { json, wholeNumber } from "./arguments.ts";
import { show, showEach } from "./format.ts";
import { AS_OPTION, type Commands, meshAs, type Session, type Task } from "./task.ts";

type Input = Record<string, unknown>;
type Method = (...args: unknown[]) => Promise<unknown>;
type Field = Readonly<{ type?: string; enum?: string[]; description?: string; items?: Field }>;

const PARSERS: Readonly<Record<string, (text: string) => unknown>> = {
  string: String,
  integer: wholeNumber,
  number: Number,
};

const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** Gives an argument or a flag the choices or the parser that its field's schema calls for. */
function typed<Given extends Argument | Option>(given: Given, field: Field): Given {
  const { type = "", enum: choices } = field.items ?? field;
  const parse = PARSERS[type] ?? json;
  if (choices) given.choices(choices);
  else if (type !== "string" && type !== "boolean")
    (given as Option).argParser<unknown>((text, before = []) =>
      field.items ? [before, parse(text)].flat() : parse(text),
    );
  return given;
}

function taskOf(subject: string, member: string, operation: Operation, { as, ...input }: Input): Task {
  const { print, whenEmpty = "There are none.", json } = operation.command as Described<Input, unknown>;
  const signature = signatureOf(operation);
  function call(session: Session, more?: Input): Promise<unknown> {
    const mesh: object = meshAs(session, as as string | undefined);
    const facade = subject === MESH ? mesh : Reflect.get(mesh, subject);
    return (facade[member] as Method)(...argumentsOf(signature, { ...input, ...more }));
  }
  const describe = (answer: unknown) => print(answer, input);
  if ("after" in operation.input.shape) {
    return paging(
      (session, after) => call(session, { after, limit: PAGE_ITEMS_MAX }) as Promise<Page<unknown>>,
      describe,
      whenEmpty,
    );
  }
  return {
    access: operation.verb === "GET" ? "reads" : "writes",
    async run(session: Session) {
      const answer = await call(session);
      if (Array.isArray(answer) && !json) return showEach(session, answer, describe, whenEmpty);
      return show(session, json?.(answer, input) ?? answer ?? { ok: true }, () => describe(answer));
    },
  };
}

/** The commands that follow from the descriptions of a module's operations. */
export const plainCommands =
  ({ operations = {}, topics = {} }: Declarations): Commands =>
  (program, perform) => {
    const topic = (name: string): Command =>
      program.commands.find((one) => one.name() === name) ?? program.command(name).description(topics[name] ?? "");

    function add(subject: string, member: string, operation: Operation, { usage, isPersonal }: Described): void {
      const words = usage.split(" ");
      const [first = "", second] = words.filter((word) => /^\w/.test(word));
      const command = second ? topic(first).command(second) : program.command(first);
      command.description(operation.summary.replace(/^./, (letter) => letter.toLowerCase()));
      const { properties = {}, required = [] } = z.toJSONSchema(operation.ownInput, {
        io: "input",
        unrepresentable: "any",
      });
      const fields = new Map(Object.entries(properties as Record<string, Field>));
      const named = words
        .filter((word) => !/^\w/.test(word))
        .map((word) => {
          const argument = new Argument(word);
          command.addArgument(typed(argument, fields.get(argument.name()) ?? {}));
          return argument.name();
        });
      const given = fields.has("after") ? [...named, "after", "limit"] : named;
      for (const [name, field] of fields) {
        if (given.includes(name)) continue;
        const value = field.type === "boolean" ? "" : ` <${kebab(name)}${field.items ? "..." : ""}>`;
        const option = new Option(`--${kebab(name)}${value}`, field.description);
        command.addOption(typed(option, field).makeOptionMandatory(required.includes(name)));
      }
      if (isPersonal) command.option(...AS_OPTION);
      command.action(() => {
        const args = Object.fromEntries(named.map((name, place) => [name, command.processedArgs[place]]));
        perform(taskOf(subject, member, operation, { ...args, ...command.opts() }));
      });
    }

    for (const [subject, entries] of Object.entries(operations)) {
      for (const [member, entry] of Object.entries(entries))
        if ("command" in entry && entry.command) add(subject, member, entry, entry.command);
    }
  };
