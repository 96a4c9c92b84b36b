import type { DomainEvent } from "../decider.ts";

/**
 * Commits some records of a content stream, which holds what is bulky or must be erasable. The hash is salted and the
 * salt lies with the content, so that nothing can be guessed from the hash once the content is erased.
 */
export type ContentRange = Readonly<{ from: number; count: number; bytes: number; hash: string }>;

/** Gives nothing for content that has been erased. The caller knows what it stored there. */
export type ReadStored = <Content>(holder: string, range: ContentRange) => Promise<Content | undefined>;

/** Of a kind whose events commit content. Each such event has its range in a field named `content`. */
export interface ContentRules<Event extends DomainEvent> {
  /** The path that names the content stream in which the event's range lies. */
  holderOf(path: string, committing: Event): string;
  /** Whether a later event of the same node erases what the first has committed. */
  erases(later: Event, committing: Event): boolean;
}
