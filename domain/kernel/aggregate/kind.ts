import { freeze } from "immer";
import { type ErrorCode, HeddleError } from "../errors.ts";
import { fnv } from "../fnv.ts";
import { isObject, jsonFault, storableText } from "../json.ts";
import type { NodeBody, NodeKind } from "../node/node.ts";
import type { Work } from "../node/work.ts";
import { AGGREGATE_CATEGORY, addressOf } from "./address.ts";
import type { AnyAggregate } from "./definition.ts";
import { editionOf } from "./edition.ts";
import { fromStored, NOTE_TYPES, running, type StoredEvent } from "./events.ts";
import { type SpentKeys, withSpent } from "./keys.ts";

/**
 * Why this host cannot compute an aggregate's state. It replaces the state, so that readers of the log do not stall.
 */
export type StateFault = Readonly<{ code: ErrorCode; message: string }>;

export type AggregateBody = NodeBody & Readonly<{ stateFault?: StateFault | undefined }>;

/** The state of an aggregate's stream, with Heddle's bookkeeping. */
export type AggregateState = Readonly<{
  edition: string;
  /** Null while the stream holds only Heddle's notes. */
  body: AggregateBody | null;
  revision: number;
  /** The revision of the latest event that is not one of Heddle's notes. */
  changedAt: number;
  keys: SpentKeys;
  /** A hash of the state at `WITNESS_REVISION`. */
  witness: number | undefined;
}>;

export type WorkReported = Readonly<{ type: "NodeWorkReported"; watcher: string; work: Work }>;

export interface AggregateKind extends NodeKind<AggregateState, StoredEvent> {
  readonly nodeType: string;
  /** A fingerprint of the definition. It cannot cover the helpers and tables that `evolve` uses. */
  readonly edition: string;
  /** Whether its author has set `version`, and so promises to raise it. Only then are stored states trusted. */
  readonly isVersioned: boolean;
  /** Throws if the host has not loaded the aggregate. */
  definition(): AnyAggregate;
  /** Returns the user's state, frozen. Throws if it cannot be computed. */
  stateOf(body: AggregateBody | null): unknown;
}

/** A reader replays up to here before it loads a snapshot, and so can detect one that different code has made. */
const WITNESS_REVISION = 255;

export const isWorkReport = (event: StoredEvent): event is WorkReported => event.type === "NodeWorkReported";

const undefinedAggregate = (name: string): HeddleError =>
  new HeddleError(
    "InvalidNodeType",
    `This host does not know the aggregate ${name}. Pass its module to openMesh, or to the CLI with --module.`,
  );

/** Returns the next state. It is frozen, because the cache and all its readers share it. */
function evolved(aggregate: AnyAggregate, state: unknown, stored: StoredEvent): unknown {
  const what = `The evolve of ${aggregate.name}, given ${stored.type},`;
  const event = fromStored(aggregate, stored);
  const next = running(what, () => aggregate.declaration.evolve(state as never, event as never));
  const fault = isObject(next) ? jsonFault(next, "state") : "it is not an object";
  if (fault) throw new HeddleError("Internal", `${what} returned a state that is not a plain JSON object: ${fault}.`);
  return freeze(next, true);
}

function makeKind(name: string, known: AnyAggregate | undefined): AggregateKind {
  const edition = known ? `${name}.${editionOf(known)}` : "";
  const isVersioned = known?.declaration.version !== undefined;
  const initial = known && JSON.parse(JSON.stringify(known.declaration.initial));

  function definition(): AnyAggregate {
    if (known) return known;
    throw undefinedAggregate(name);
  }

  function stateOf(body: AggregateBody | null): unknown {
    if (!known) throw undefinedAggregate(name);
    if (body?.stateFault) throw new HeddleError(body.stateFault.code, body.stateFault.message);
    return freeze(body ? body.content : initial, true);
  }

  function evolveListed(body: AggregateBody | null, event: StoredEvent): AggregateBody | null {
    if (isWorkReport(event)) return body && { ...body, work: { ...body.work, [event.watcher]: event.work } };
    if (NOTE_TYPES.includes(event.type) || body?.stateFault) return body;
    try {
      return { ...body, nodeType: name, content: evolved(definition(), stateOf(body), event) };
    } catch (error) {
      if (!(error instanceof HeddleError)) throw error;
      const stateFault = { code: error.code, message: storableText(error.message) };
      return { ...body, nodeType: name, content: null, stateFault };
    }
  }

  return {
    category: AGGREGATE_CATEGORY,
    nodeType: name,
    edition,
    isVersioned,
    definition,
    stateOf,
    owns: (path) => addressOf(path)?.name === name,
    isAbsent: ({ body }) => body === null,
    trustsSnapshot: (snapshot, reached) =>
      isVersioned &&
      snapshot.edition === edition &&
      snapshot.witness === reached?.witness &&
      !snapshot.body?.stateFault,
    body: ({ body }) => ({ ...body, nodeType: name, content: stateOf(body) }),
    faultOf: ({ body }) => body?.stateFault?.message,
    evolveListed,
    evolve(before, event) {
      const { body = null, revision = -1, changedAt = -1, keys = [], witness } = before ?? {};
      const after = evolveListed(body, event);
      return {
        edition,
        body: after,
        witness: revision + 1 === WITNESS_REVISION ? fnv(JSON.stringify(after)) : witness,
        revision: revision + 1,
        changedAt: NOTE_TYPES.includes(event.type) ? changedAt : revision + 1,
        keys: event.$command ? withSpent(keys, event.$command, revision + 1) : keys,
      };
    },
  };
}

const kinds = new WeakMap<object, AggregateKind>();

export function aggregateKind(aggregate: AnyAggregate): AggregateKind {
  const kind = kinds.get(aggregate.declaration) ?? makeKind(aggregate.name, aggregate);
  kinds.set(aggregate.declaration, kind);
  return kind;
}

/** The kind of an aggregate that this host has not loaded. Its events can be read, but its state cannot. */
export const undefinedKind = (name: string): AggregateKind => makeKind(name, undefined);
