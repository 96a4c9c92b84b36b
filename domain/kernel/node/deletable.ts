import { type Decider, type DomainEvent, emit, nothing } from "../decider.ts";
import type { NodeKind } from "./node.ts";

export type Deletion = Readonly<{ type: "Delete" }>;
export type Deleted = Readonly<{ type: "NodeDeleted"; nodeType: string | undefined }>;

type Deletable<State, Command, Event extends DomainEvent> = Decider<State, Command | Deletion, Event | Deleted> &
  NodeKind<State, Event | Deleted> &
  Readonly<{ isDeletable: true }>;

const isDeletion = (command: DomainEvent): command is Deletion => command.type === "Delete";
const isDeleted = (event: DomainEvent): event is Deleted => event.type === "NodeDeleted";

/**
 * Makes a built-in satellite deletable along with its owner. Its stream remains, so a new node at the same path must
 * derive any number that names a job or a lease from the revision, and must not count from 1 again.
 */
export const deletable = <State, Command extends DomainEvent, Event extends DomainEvent>(
  kind: Decider<State, Command, Event> & NodeKind<State, Event>,
): Deletable<State, Command, Event> => ({
  ...kind,
  isDeletable: true,
  evolve: (state, event) => (isDeleted(event) ? null : kind.evolve(state, event)),
  evolveListed: (body, event) => (isDeleted(event) ? null : kind.evolveListed(body, event)),
  decide(state, command, circumstances) {
    if (!isDeletion(command)) return kind.decide(state, command, circumstances);
    return state === null ? nothing : emit({ type: "NodeDeleted", nodeType: kind.nodeType });
  },
});

export const isDeletable = (kind: NodeKind): kind is Deletable<unknown, never, DomainEvent> => "isDeletable" in kind;
