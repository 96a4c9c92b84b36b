import { z } from "zod";
import { HeddleError } from "../errors.ts";
import { isObject, jsonFault, memberOf } from "../json.ts";
import { refuseUnknownFields } from "../parse-argument.ts";
import { withTriggers } from "../trigger/node-trigger.ts";
import { aggregatePath } from "./address.ts";
import type { Aggregate, AggregateDeclaration, AnyAggregate, Schemas } from "./definition.ts";
import { NOTE_TYPES } from "./events.ts";

const NAME = /^[A-Za-z]\w{0,99}$/;
const NAME_RULE = "a letter, followed by letters, digits and _";
const FIELDS = ["name", "commands", "events", "upcasts", "internal", "version", "initial", "decide", "evolve"];

function* faultsOfSchemas(what: string, schemas: Schemas): Generator<string> {
  if (!isObject(schemas) || Object.keys(schemas).length === 0) return yield `it has no ${what}`;
  for (const [type, schema] of Object.entries(schemas)) {
    if (!NAME.test(type)) yield `the type "${type}" is not ${NAME_RULE}`;
    if (!isObject(schema?.shape)) yield `the schema of ${type} is not a z.object`;
    const own = Object.keys(schema.shape).find((field) => field === "type" || field.startsWith("$"));
    if (own) yield `${type} has the field "${own}", but "type" and names that start with "$" are reserved`;
  }
}

function* faultsOf({ name, declaration }: AnyAggregate): Generator<string> {
  const { commands, events, upcasts = {}, internal = [], version = 1, initial, decide, evolve } = declaration;
  if (typeof name !== "string" || !NAME.test(name)) yield `its name is not ${NAME_RULE}`;
  if (!Number.isSafeInteger(version) || version < 1) yield "its version is not a whole number from 1";
  yield* faultsOfSchemas("commands", commands);
  yield* faultsOfSchemas("events", events);
  for (const type of NOTE_TYPES) if (type in events) yield `Heddle writes events of the type ${type} itself`;
  for (const type of Object.keys(upcasts))
    if (!memberOf(events, type)) yield `it upcasts ${type}, which is not one of its events`;
  for (const type of internal)
    if (!memberOf(commands, type)) yield `${type} is listed as internal, but is not one of its commands`;
  const fault = isObject(initial) ? jsonFault(initial, "initial") : "it is not an object";
  if (fault) yield `its initial state is not a plain JSON object: ${fault}`;
  if (typeof decide !== "function" || typeof evolve !== "function") yield "it needs the functions decide and evolve";
}

/**
 * Defines an event-sourced node that changes only through its own commands. `decide` turns a command into events, and
 * `evolve` applies each event to the state. Pass the result to `openMesh` in `aggregates`, and send commands with
 * `mesh.aggregate(Account, scope, id).send(...)`.
 */
export function defineAggregate<
  State extends object,
  Commands extends Schemas,
  Events extends Schemas,
  const Name extends string,
  const Internal extends keyof Commands & string = never,
>(
  declaration: AggregateDeclaration<State, Commands, Events, Name, Internal>,
): Aggregate<State, Commands, Events, Name, Internal> {
  const { name } = declaration;
  refuseUnknownFields(`The aggregate ${name}`, declaration, FIELDS);
  const aggregate: AnyAggregate = { name, declaration };
  const [fault] = faultsOf(aggregate);
  if (fault) throw new HeddleError("InvalidArgument", `The aggregate ${name} cannot be defined: ${fault}.`);
  const asNodeType = { name, declaration, schema: z.custom<State>() };
  const { created, changed } = withTriggers(asNodeType);
  return {
    ...asNodeType,
    created,
    changed,
    pathOf: (scope, id) => aggregatePath({ scope, name, id }),
    events(...types) {
      const unknown = types.find((type) => !memberOf(declaration.events, type));
      if (unknown !== undefined) throw new HeddleError("InvalidArgument", `${name} has no event ${unknown}.`);
      return { aggregate, types: types.length > 0 ? types : Object.keys(declaration.events) };
    },
  };
}
