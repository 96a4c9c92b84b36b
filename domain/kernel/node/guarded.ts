import { type Reads, withReads } from "../access/reads.ts";
import type { DomainEvent } from "../decider.ts";
import { type BuiltIn, builtIn, type NodeBody } from "./node.ts";

export type Recording = Readonly<{ reads?: Reads | undefined }>;

/** The record names nodes that a reader may not know of, so it is no part of what they are shown. */
export const withoutRecord = <State extends Recording>({ reads: _, ...content }: State) => content;

/** The parts of a kind that keeps a record of what went into it. Any of its events may add to that. */
export function guarded<Listed, Event extends DomainEvent>(declared: BuiltIn<Listed, Event>) {
  const kind = builtIn(declared);
  return {
    ...kind,
    body: (state: Recording): NodeBody => kind.body(withoutRecord(state)),
    evolveListed(before: (NodeBody & Recording) | null, event: Event & Recording): (NodeBody & Recording) | null {
      const after = kind.evolveListed(before, event);
      const reads = event.reads ? withReads(before?.reads, event.reads) : before?.reads;
      return after && { nodeType: after.nodeType, content: after.content, reads };
    },
  };
}

/** Folds the record beside the rest of a state. */
export const keepingRecord =
  <State, Event>(evolve: (state: State | null, event: Event) => State | null) =>
  (before: (State & Recording) | null, event: Event & Recording): (State & Recording) | null => {
    const after = evolve(before, event) as (State & Recording) | null;
    return after && event.reads ? { ...after, reads: withReads(before?.reads, event.reads) } : after;
  };
