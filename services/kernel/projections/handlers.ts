import { z } from "zod";
import { addressOf } from "../../../domain/kernel/aggregate/address.ts";
import type { AnyAggregate, RecordedEvent } from "../../../domain/kernel/aggregate/definition.ts";
import { fromStored, NOTE_TYPES, selectedEvent } from "../../../domain/kernel/aggregate/events.ts";
import { type AggregateState, aggregateKind } from "../../../domain/kernel/aggregate/kind.ts";
import type { DomainEvent, Fold } from "../../../domain/kernel/decider.ts";
import type { Recorded } from "../../../domain/kernel/envelope.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import type { NodeBody } from "../../../domain/kernel/node/node.ts";
import { conform, type NodeType } from "../../../domain/kernel/node/node-type.ts";
import { plainNode } from "../../../domain/kernel/node/plain-node.ts";
import { idOf, namespaceOf } from "../../../domain/kernel/path.ts";
import type { AnyProjection, Source } from "../../../domain/kernel/projection/definition.ts";
import { ownerOf } from "../../../domain/kernel/projection/owner.ts";
import { type RowChange, schemasOf, writersOf } from "../../../domain/kernel/projection/tables.ts";
import { atOnce } from "../../../domain/kernel/trigger/immediate.ts";
import type { OwnedChange } from "../../../projections/kernel/custom/writes.ts";
import { shownToAll } from "../audit/entries.ts";
import type { Core } from "../core.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { Transitions } from "../processes/transitions.ts";
import { decode } from "../streams/records.ts";

type States = Readonly<{ before: unknown; after: unknown }>;

/** An event, with a function that computes the states before and after it. */
type Given = Recorded & Readonly<{ statesBy(fold: Fold<unknown, DomainEvent>): Promise<States> }>;

type Fed = RecordedEvent & Readonly<{ state?: unknown; before?: unknown }>;

/** Omits the cause, which may name a node that this node's readers cannot read. */
function envelopeOf({ path, revision, envelope }: Recorded, nodeType: string) {
  const { at, actor, onBehalfOf, correlation } = envelope;
  const scope = addressOf(path)?.scope ?? namespaceOf(path);
  return { nodeType, path, scope, id: idOf(path), revision, at, actor, onBehalfOf, correlation };
}

async function ofAggregate(aggregate: AnyAggregate, given: Given): Promise<Fed | undefined> {
  if (addressOf(given.path)?.name !== aggregate.name || NOTE_TYPES.includes(given.event.type)) return undefined;
  const kind = aggregateKind(aggregate);
  const { before, after } = await given.statesBy(kind);
  const stateOf = (folded: unknown) => kind.stateOf((folded as AggregateState | null)?.body ?? null);
  const { type, ...data } = fromStored(aggregate, given.event);
  return { ...envelopeOf(given, aggregate.name), type, data, state: stateOf(after), before: stateOf(before) };
}

async function ofNodeType(type: NodeType, given: Given): Promise<Fed | undefined> {
  const { event, revision } = given;
  // A node that replaces a deleted one may have another type.
  const mayReplace = event.type === "NodeCreated" && revision > 0;
  if (!mayReplace && !("nodeType" in event && event.nodeType === type.name)) return undefined;
  const bodies = await given.statesBy(plainNode);
  const [was, is] = [bodies.before, bodies.after].map((state) => {
    const body = state as NodeBody | null;
    return body?.nodeType === type.name ? body.content : null;
  });
  if (was === is) return undefined;
  const [before, state] = [was, is].map((content) => {
    const conformed = content === null ? { content } : conform(type, content);
    if ("content" in conformed) return conformed.content;
    throw new Error(`The node's content does not fit ${type.name}.\n${conformed.fault}`);
  });
  const name = before === null ? "NodeCreated" : state === null ? "NodeDeleted" : "NodeChanged";
  return { ...envelopeOf(given, type.name), type: name, data: state ?? before, state, before };
}

/** Turns events into the changes that one projection's handlers ask for. */
export class Handlers {
  readonly #host: Core;
  readonly #projection: AnyProjection;
  readonly #writers: object;
  readonly #tables;
  /** The host's own cache follows the process managers, which may be at another position in the log. */
  readonly #past: Transitions;

  constructor(host: Core, projection: AnyProjection) {
    this.#host = host;
    this.#projection = projection;
    this.#writers = writersOf(projection.tables);
    const tables = Object.entries(projection.tables);
    this.#tables = new Map(tables.map(([name, table]) => [name, { table, schemas: schemasOf(table) }]));
    this.#past = new Transitions(host.log);
  }

  async changesOf(record: StoredRecord): Promise<readonly OwnedChange[]> {
    let states: Promise<States> | undefined;
    const given: Given = { ...decode(record), statesBy: (fold) => (states ??= this.#past.at(fold, record)) };
    const changes: OwnedChange[] = [];
    for (const { source, handle } of this.#projection.subscriptions) {
      const event = await this.#eventFor(source, given);
      if (!event) continue;
      const { path, scope } = event;
      const returned = atOnce(handle(event as never, this.#writers as never), "A projection's handler");
      if (!Array.isArray(returned)) throw new Error("A handler must return a list of changes.");
      for (const change of returned) changes.push(this.#checked(change, { path, scope }));
    }
    return changes;
  }

  #eventFor(source: Source, given: Given): Promise<Fed | undefined> | Fed | undefined {
    if (source === "any") return this.#asStored(given);
    if ("aggregate" in source) return selectedEvent(source, given);
    if ("declaration" in source) return ofAggregate(source, given);
    return this.#host.kinds.of(given.path) === plainNode ? ofNodeType(source, given) : undefined;
  }

  /** Includes only what every reader of the node may see, because all of them can see its rows. */
  #asStored(recorded: Recorded): Fed | undefined {
    const { kinds, access } = this.#host;
    const { path } = recorded;
    if (!kinds.isPublished(path) || access.places.mayHide(recorded)) return undefined;
    const { type, ...data } = shownToAll(kinds, recorded);
    return { ...envelopeOf(recorded, kinds.nodeTypeOf(recorded)), type, data };
  }

  #checked(change: RowChange, event: Pick<RecordedEvent, "path" | "scope">): OwnedChange {
    const { table, schemas } = (isObject(change) && this.#tables.get(change.table)) || {};
    const parsed = schemas?.[change.action]?.safeParse(change.values);
    if (!table || !parsed)
      throw new Error("A handler returned a change that does not come from a table's put, add or remove.");
    if (parsed.success) return { ...change, values: parsed.data, owner: ownerOf(table, event) };
    throw new Error(`The values of ${change.table}.${change.action} are not valid.\n${z.prettifyError(parsed.error)}`);
  }
}
