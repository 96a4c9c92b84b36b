import { type DomainEvent, type Fold, present } from "../../../domain/kernel/decider.ts";
import type { Envelope } from "../../../domain/kernel/envelope.ts";
import { type Authorship, type MeshNode, meshNode, type NodeKind } from "../../../domain/kernel/node/node.ts";
import { type NewRecord, NO_STREAM, type StoredRecord } from "../ports/event-log.ts";
import { eventOf, hashOf } from "./records.ts";

/** A stream's state at one revision. */
export type Head<State> = Readonly<{
  state: State | null;
  revision: number;
  /** The hash of the event at that revision. */
  hash: string | undefined;
  /** The envelope of the event that created the node. */
  created: Envelope | undefined;
  modified: Envelope | undefined;
  /** A rough bound on the memory that the state takes. */
  weight: number;
}>;

export const EMPTY: Head<never> = {
  state: null,
  revision: NO_STREAM,
  hash: undefined,
  created: undefined,
  modified: undefined,
  weight: 1_000,
};

/** Takes the event from its stored form, so that a writer's state is exactly what a replay would give. */
export function advance<State, Event extends DomainEvent>(
  fold: Fold<State, Event>,
  head: Head<State>,
  stream: string,
  record: NewRecord,
  envelope: Envelope,
): Head<State> {
  const revision = head.revision + 1;
  const { type, data, metadata } = record;
  return {
    state: fold.evolve(head.state, eventOf({ stream, type, data, metadata })),
    revision,
    hash: hashOf(stream, revision, record),
    created: present(fold, head.state) === null ? envelope : head.created,
    modified: envelope,
    weight: head.weight + data.length,
  };
}

export const replay = <State, Event extends DomainEvent>(
  fold: Fold<State, Event>,
  head: Head<State>,
  record: StoredRecord,
): Head<State> => advance(fold, head, record.stream, record, JSON.parse(record.metadata));

export const authorshipOf = (created: Envelope, modified: Envelope): Authorship => ({
  createdBy: created.actor,
  createdAt: created.at,
  modifiedBy: modified.actor,
  modifiedAt: modified.at,
});

export function nodeAt(kind: NodeKind, path: string, head: Head<unknown>): MeshNode | null {
  const { state, revision, created, modified } = head;
  if (present(kind, state) === null || !created || !modified) return null;
  return meshNode(path, revision, kind.body(state), authorshipOf(created, modified));
}
