import { z } from "zod";
import type { Message, Schemas } from "../../../domain/kernel/aggregate/definition.ts";
import { fromStored } from "../../../domain/kernel/aggregate/events.ts";
import type { AggregateState } from "../../../domain/kernel/aggregate/kind.ts";
import { call } from "../modules/operation.ts";
import { count, json, text } from "../modules/shapes.ts";
import type { AggregateView, CommandResult, SendOptions } from "./handle.ts";
import { send, type Target, targetAt } from "./send.ts";

/** `commands` and `events` hold the JSON Schema of each type's fields. */
export type AggregateType = Readonly<{ name: string } & Record<"commands" | "events", Record<string, unknown>>>;

const path = text.describe("The aggregate's path, such as acme/_Aggregate/Account/alice.");
const message = z.looseObject({ type: text });
const view = z.object({ path, revision: count, state: json });

const viewOf = ({ path, kind }: Target, state: AggregateState | null): AggregateView => ({
  path,
  revision: state?.revision ?? -1,
  state: kind.stateOf(state?.body ?? null),
});

async function resultOf(target: Target, command: Message, { key, ifRevision }: SendOptions): Promise<CommandResult> {
  const { host, kind } = target;
  const { state, events, repeated } = await send(target, command, { key, ifRevision });
  const isOutdated = repeated && repeated.revision !== state?.revision;
  const then = isOutdated ? ((await host.past.at(kind, repeated)).after as AggregateState) : state;
  return { ...viewOf(target, then), events: events.map((event) => fromStored(kind.definition(), event)) };
}

const jsonSchemasOf = (schemas: Schemas, io: "input" | "output") =>
  Object.fromEntries(
    Object.entries(schemas).map(([type, schema]) => [type, z.toJSONSchema(schema, { io, unrepresentable: "any" })]),
  );

/** `mesh.aggregates`, which addresses aggregates by path and without their types. */
export const aggregates = {
  /** Sends a command. It requires Read, plus Create for an aggregate's first event or Update for a later one. */
  send: call("POST /aggregates/send", {
    summary: "Send a command to an aggregate",
    args: {
      path,
      command: message.describe("The command, as a JSON object with a type and the fields that its schema requires."),
    },
    options: {
      key: text
        .min(1)
        .max(200)
        .optional()
        .describe("An idempotency key. Sending the same command with this key again has no further effect."),
      ifRevision: count
        .min(-1)
        .optional()
        .describe("Fail with Conflict if the aggregate has changed since this revision. A new aggregate is at -1."),
    },
    keyOption: "key",
    output: view.extend({ events: z.array(message) }),
    access: "checked inside",
    method:
      ({ host, origin }) =>
      async (path: string, command: Message, options: SendOptions = {}): Promise<CommandResult> =>
        resultOf(targetAt(host, origin, path), command, options),
    command: {
      usage: "aggregates send <path> <command>",
      isPersonal: true,
      print: ({ path, revision, events }) =>
        `${events.map(({ type }) => type).join(", ") || "No event"}: ${path} is at revision ${revision}.`,
    },
  }),

  /** Returns the current state. Before the first event, that is the initial state at revision -1. */
  get: call("GET /aggregates/state", {
    summary: "Read the state of an aggregate",
    args: { path },
    output: view,
    access: ({ path }) => ["Read", path],
    method:
      ({ host, origin }) =>
      async (path: string): Promise<AggregateView> => {
        const target = targetAt(host, origin, path);
        return viewOf(target, (await host.streams.read(target.kind, target.path)).state);
      },
    command: { usage: "aggregates get <path>", isPersonal: true, print: ({ state }) => JSON.stringify(state, null, 2) },
  }),

  /** Lists the host's aggregates with their schemas. These are code and not data, so every caller can see them. */
  types: call("GET /aggregates/types", {
    summary: "List this host's aggregates, with the schemas of their commands and events",
    output: z.array(z.object({ name: text, commands: z.record(text, json), events: z.record(text, json) })),
    method:
      ({ host }) =>
      async (): Promise<readonly AggregateType[]> =>
        host.kinds.aggregates.map((kind) => {
          const { name, declaration } = kind.definition();
          const { commands, events } = declaration;
          return { name, commands: jsonSchemasOf(commands, "input"), events: jsonSchemasOf(events, "output") };
        }),
    command: {
      usage: "aggregates types",
      print: ({ name, commands }) => `${name}  ${Object.keys(commands).join(", ")}`,
      whenEmpty: "This host knows no aggregate. Pass yours with --module.",
    },
  }),
};
