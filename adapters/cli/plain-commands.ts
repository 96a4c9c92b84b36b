import { Argument, type Command, Option } from "commander";
import { z } from "zod";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { everyItem, PAGE_ITEMS_MAX, type Page } from "../../projections/kernel/page.ts";
import { signatureOf } from "../../services/kernel/modules/api.ts";
import type { Declarations } from "../../services/kernel/modules/module.ts";
import type { Command as Described, Operation } from "../../services/kernel/modules/operation.ts";
import { argumentsOf, MESH } from "../../services/kernel/modules/signature.ts";
import { paging } from "./answers.ts";
import { integer, json } from "./arguments.ts";
import { BYTE_ORDER_MARK, csvLine } from "./csv.ts";
import { show, showEach } from "./format.ts";
import { asHelp } from "./help.ts";
import { AS_OPTION, type Commands, meshAs, type Session, type Task } from "./task.ts";

type Input = Record<string, unknown>;
type Plain = Described<Input, unknown> & Required<Pick<Described<Input, unknown>, "call">>;
type Method = (...args: unknown[]) => Promise<unknown>;
type Field = Readonly<{ type?: string; enum?: string[]; description?: string; items?: Field }>;

const PARSERS: Readonly<Record<string, (text: string) => unknown>> = {
  string: String,
  integer,
  number: Number,
};

export const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** Sets the choices or the parser of an argument or flag from its field's schema. */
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

/** Calls the SDK's method of an operation. */
const methodCall = (subject: string, member: string, operation: Operation) => (mesh: object, input: Input) => {
  const facade = subject === MESH ? mesh : Reflect.get(mesh, subject);
  return (facade[member] as Method)(...argumentsOf(signatureOf(operation), input));
};

function taskOf(operation: Operation, plain: Plain, input: Input, { as, csv }: { as?: string; csv?: boolean }): Task {
  const { print, whenEmpty = "There are none.", json, table } = plain;
  const call = (session: Session, more?: Input) => plain.call(meshAs(session, as), { ...input, ...more });
  const describe = (answer: unknown) => print(answer, input);
  const pageAfter = (session: Session, after: string | undefined) =>
    call(session, { after, limit: PAGE_ITEMS_MAX }) as Promise<Page<unknown>>;
  if (csv && table) {
    return {
      access: "reads",
      async run(session: Session) {
        if (session.json) throw new HeddleError("InvalidArgument", "Give either --csv or --json.");
        const items = everyItem((after) => pageAfter(session, after));
        const rows = await table(items, input);
        await session.terminal.print(BYTE_ORDER_MARK);
        for (const row of rows) await session.terminal.print(csvLine(row));
      },
    };
  }
  if ("after" in operation.input.shape) return paging(pageAfter, describe, whenEmpty);
  return {
    access: operation.verb === "GET" ? "reads" : "writes",
    async run(session: Session) {
      const answer = await call(session);
      if (Array.isArray(answer) && !json) return showEach(session, answer, describe, whenEmpty);
      return show(session, json?.(answer, input) ?? answer ?? { ok: true }, () => describe(answer));
    },
  };
}

/** Adds an operation's input to a command as arguments and flags. Returns a function that reads the parsed input. */
function addInput(command: Command, { ownInput }: Operation, { usage, names = {}, flags }: Plain): () => Input {
  const { properties = {}, required = [] } = z.toJSONSchema(ownInput, { io: "input", unrepresentable: "any" });
  const fields = new Map(Object.entries(properties as Record<string, Field>));
  const fieldNamed = (word: string) => Object.keys(names).find((name) => names[name] === word) ?? word;
  const positional = (usage.match(/[<[]\S+/g) ?? []).map((word) => {
    const name = fieldNamed(new Argument(word).name());
    const field = fields.get(name) ?? {};
    const argument = typed(new Argument(word, asHelp(field.description)), field);
    // A text may be given as several words, without quotes.
    if (argument.variadic && field.type === "string")
      argument.argParser((text, before?: string) => (before === undefined ? text : `${before} ${text}`));
    command.addArgument(argument);
    return name;
  });
  const taken = fields.has("after") ? [...positional, "after", "limit"] : positional;
  const options = (flags ?? [...fields.keys()].filter((name) => !taken.includes(name))).map((name) => {
    const [field, flag] = [fields.get(name) ?? {}, kebab(names[name] ?? name)];
    const value = field.type === "boolean" ? "" : ` <${flag}${field.items ? "..." : ""}>`;
    const option = new Option(`--${flag}${value}`, asHelp(field.description));
    command.addOption(typed(option, field).makeOptionMandatory(required.includes(name)));
    return [name, option.attributeName()] as const;
  });
  return () =>
    Object.fromEntries(
      [
        ...positional.map((name, place) => [name, command.processedArgs[place]]),
        ...options.map(([name, attribute]) => [name, command.getOptionValue(attribute)]),
      ].filter(([, value]) => value !== undefined),
    );
}

/** Generates the commands that a module's operations declare. */
export const plainCommands =
  ({ operations = {}, topics = {} }: Declarations): Commands =>
  (program, perform) => {
    const topic = (name: string): Command =>
      program.commands.find((one) => one.name() === name) ?? program.command(name).description(topics[name] ?? "");

    function add(operation: Operation, plain: Plain): void {
      const { usage, description = operation.summary, isPersonal } = plain;
      const [first = "", second] = usage.split(" ").filter((word) => /^\w/.test(word));
      const command = second ? topic(first).command(second) : program.command(first);
      command.description(asHelp(description));
      const input = addInput(command, operation, plain);
      if (isPersonal) command.option(...AS_OPTION);
      if (plain.table) command.option("--csv", "print a table for a spreadsheet");
      command.action(() => perform(taskOf(operation, plain, input(), command.opts())));
    }

    for (const [subject, entries] of Object.entries(operations)) {
      for (const [member, entry] of Object.entries(entries)) {
        if ("command" in entry && entry.command)
          add(entry, { call: methodCall(subject, member, entry), ...entry.command });
      }
    }
  };
