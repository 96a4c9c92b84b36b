import type { DomainEvent } from "../decider.ts";

/**
 * Refers to a range of records in a content stream, which holds data that is large or must be erasable. The hash is
 * salted and the salt is stored with the content, so the hash reveals nothing once the content is erased.
 */
export type ContentRange = Readonly<{ from: number; count: number; bytes: number; hash: string }>;

/** Reads stored content, or returns undefined if it was erased. The caller supplies the content's type. */
export type ReadStored = <Content>(holder: string, range: ContentRange) => Promise<Content | undefined>;

/** The rules of a kind whose events commit content. Each such event has its range in a field named `content`. */
export interface ContentRules<Event extends DomainEvent> {
  /** Returns the path that names the content stream of the event's range. */
  holderOf(path: string, committing: Event): string;
  /** Whether a later event of the same node erases the content that `committing` committed. */
  erases(later: Event, committing: Event): boolean;
}
