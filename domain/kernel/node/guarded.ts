import { type Reads, withReads } from "../access/reads.ts";
import type { DomainEvent } from "../decider.ts";
import { type BuiltIn, builtIn, type NodeBody } from "./node.ts";

export type Recording = Readonly<{ reads?: Reads | undefined }>;

/** Removes the read record, because it names nodes that the reader may not be allowed to know about. */
export const withoutRecord = <State extends Recording>({ reads: _, ...content }: State) => content;

/** Like `builtIn`, for a kind that keeps a read record. Any of its events may add to that record. */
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

/** Wraps `evolve` so that it also folds the read record. */
export const keepingRecord =
  <State, Event>(evolve: (state: State | null, event: Event) => State | null) =>
  (before: (State & Recording) | null, event: Event & Recording): (State & Recording) | null => {
    const after = evolve(before, event) as (State & Recording) | null;
    return after && event.reads ? { ...after, reads: withReads(before?.reads, event.reads) } : after;
  };
