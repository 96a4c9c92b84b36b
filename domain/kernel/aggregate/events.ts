import { z } from "zod";
import type { DomainEvent } from "../decider.ts";
import type { Recorded } from "../envelope.ts";
import { type ErrorCode, HeddleError, messageOf } from "../errors.ts";
import { isObject, isSame, jsonFault, memberOf } from "../json.ts";
import { addressOf } from "./address.ts";
import type { AnyAggregate, EventSelection, Message, RecordedEvent, Schemas } from "./definition.ts";

/** The events that Heddle itself adds to an aggregate's stream. `evolve` and typed handlers never receive them. */
export const NOTE_TYPES: readonly string[] = ["CommandRefused", "NodeWorkReported"];

/** An event as it is stored. Fields that start with "$" are reserved, and `$version` is omitted for version 1. */
export type StoredEvent = DomainEvent & Readonly<{ $version?: number | undefined; $command?: string | undefined }>;

/** Removes the hash of the idempotency key, which is of no use to a reader. */
export const withoutKey = ({ $command: _, ...event }: StoredEvent): StoredEvent => event;

const versionOf = ({ declaration }: AnyAggregate, type: string): number =>
  1 + ((Object.hasOwn(declaration.upcasts ?? {}, type) && declaration.upcasts?.[type]?.length) || 0);

/** Runs the user's code, and reports anything that it throws as `Internal`, even one of Heddle's own errors. */
export function running<Result>(what: string, code: () => Result): Result {
  try {
    return code();
  } catch (error) {
    throw new HeddleError("Internal", `${what} threw: ${messageOf(error)}`, { cause: error });
  }
}

/** Validates a command or event, and applies its schema's defaults. `what` names it in the error. */
export function parseMessage(schemas: Schemas, given: unknown, what: string, code: ErrorCode): Message {
  const { type, ...fields } = isObject(given) ? given : { type: undefined };
  const schema = typeof type === "string" && memberOf(schemas, type) ? schemas[type] : undefined;
  if (!schema) {
    const known = Object.keys(schemas).join(", ");
    throw new HeddleError(code, `${what} has the type ${JSON.stringify(type)}, which is not one of ${known}.`);
  }
  const parsed = running(`The schema of ${type}`, () => schema.safeParse(fields));
  if (parsed.success) return { type: `${type}`, ...parsed.data };
  throw new HeddleError(code, `${what} is not a valid ${type}.\n${z.prettifyError(parsed.error)}`);
}

/** Converts an event to its stored form. Throws if it would not be read back unchanged. */
export function toStored(aggregate: AnyAggregate, decided: unknown): StoredEvent {
  const { name, declaration } = aggregate;
  const what = `An event of ${name}`;
  const event = parseMessage(declaration.events, decided, what, "Internal");
  const own = Object.keys(event).find((key) => key.startsWith("$"));
  const fault = own ? `its field ${own} starts with "$"` : jsonFault(event, event.type);
  if (fault) throw new HeddleError("Internal", `${what} cannot be stored as plain JSON: ${fault}.`);
  if (!isSame(event, parseMessage(declaration.events, event, `${what}, once stored,`, "Internal"))) {
    throw new HeddleError("Internal", `The schema of ${event.type} changes its own output. Transform in decide.`);
  }
  const version = versionOf(aggregate, event.type);
  return version > 1 ? { ...event, $version: version } : event;
}

/** Upcasts and validates a stored event. Throws if this definition cannot read it. */
export function fromStored(aggregate: AnyAggregate, stored: StoredEvent): Message {
  const { name, declaration } = aggregate;
  const { type, $version = 1, ...fields } = withoutKey(stored);
  if (!memberOf(declaration.events, type) || $version > versionOf(aggregate, type)) {
    const problem = `This host's ${name} does not know version ${$version} of the event ${type}.`;
    throw new HeddleError(
      "Unavailable",
      `${problem} Open it with the definition that wrote the event, or a later one.`,
    );
  }
  const steps = $version < versionOf(aggregate, type) ? declaration.upcasts?.[type]?.slice($version - 1) : undefined;
  const upcast = running(`An upcast of ${type}`, () => (steps ?? []).reduce<object>((old, step) => step(old), fields));
  return parseMessage(declaration.events, { ...upcast, type }, `A stored event of ${name}`, "ValidationFailed");
}

export const isSelected = ({ aggregate, types }: EventSelection, { path, event }: Recorded): boolean =>
  types.includes(event.type) && addressOf(path)?.name === aggregate.name;

/** Returns undefined for an event that is not selected. Throws if the definition cannot read a selected one. */
export function selectedEvent<Event extends RecordedEvent>(
  selection: EventSelection<Event>,
  recorded: Recorded,
): Event | undefined {
  const { path, revision, event, envelope } = recorded;
  const address = addressOf(path);
  if (!address || !isSelected(selection, recorded)) return undefined;
  const { type, ...data } = fromStored(selection.aggregate, event);
  const { at, actor, onBehalfOf, correlation } = envelope;
  const { scope, name: nodeType, id } = address;
  const read: RecordedEvent = { type, data, nodeType, path, scope, id, revision, at, actor, onBehalfOf, correlation };
  return read as Event;
}
