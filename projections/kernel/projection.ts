import type { DomainEvent } from "../../domain/kernel/decider.ts";
import type { Recorded } from "../../domain/kernel/envelope.ts";
import type { ReadStored } from "../../domain/kernel/node/content.ts";
import type { Authorship, NodeBody, NodeKind } from "../../domain/kernel/node/node.ts";
import type { Statement } from "./sql.ts";

/** An event with its position in the log. */
export type Logged<Event extends DomainEvent = DomainEvent> = Recorded<Event> & Readonly<{ position: bigint }>;

/** What one batch of events did to one node. */
export type NodeChange<Content = unknown, Event extends DomainEvent = DomainEvent> = Readonly<{
  path: string;
  kind: NodeKind;
  events: readonly Logged<Event>[];
  /** The node after the last of these events, or null if it was deleted. */
  body: NodeBody<Content> | null;
  authorship: Authorship;
}>;

/** Turns changes into statements, which are committed together with the checkpoint. */
export type Projection = Readonly<{
  /** The statements that create its tables. They run once, on an empty schema. */
  tables: readonly string[];
  project(changes: readonly NodeChange[], readStored: ReadStored): readonly Statement[] | Promise<readonly Statement[]>;
}>;

/** The changes to nodes of a built-in kind, whose listed content is its state. */
export const changesTo = <State, Event extends DomainEvent>(
  kind: NodeKind<State, Event>,
  changes: readonly NodeChange[],
) => changes.filter((change): change is NodeChange<State, Event> => change.kind === kind);
