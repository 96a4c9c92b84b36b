import { z } from "zod";

const text = z.string().min(1);
const texts = z.array(text).default([]);

/** Keyed by a name or address, or part of one. If the document is ambiguous, list every acceptable label. */
const labelled = z.record(text, z.union([text.transform((label) => [label]), z.array(text).min(1)])).default({});

const document = z.strictObject({
  /** Every place that has its bytes: a file, or `FILE › NAME` for an attachment. */
  at: z.tuple([text], text),
  phrases: texts,
  isScan: z.boolean().default(false),
  messageType: text.optional(),
  persons: labelled,
  addresses: labelled,
  references: texts,
  dangling: texts,
});
export type ExpectedDocument = z.output<typeof document>;

export const isAttachment = (place: string): boolean => place.includes(" › ");

export const isOutside = (root: string, { at }: ExpectedDocument): boolean =>
  !at.some((place) => place.startsWith(`${root}/`));

/** A pack's expected.jsonc. It must give every step something to check, or that step would pass trivially. */
export const expectedSchema = z
  .strictObject({
    root: text.regex(/[^/]$/, "Give it without a trailing slash"),
    documents: z.array(document),
    /** The files outside the root that nothing refers to. */
    unreached: z.array(text).min(1),
    /** For each query, the place of its best hit. */
    searches: z.record(text, text).refine((searches) => Object.keys(searches).length > 0, "Give at least one"),
  })
  .superRefine(({ root, documents }, context) => {
    const needed: Record<string, (one: ExpectedDocument) => boolean> = {
      "is at two files": ({ at }) => at.filter((place) => !isAttachment(place)).length > 1,
      "is both a file and an attachment": ({ at }) => at.some(isAttachment) && !at.every(isAttachment),
      "is a scan with phrases": ({ isScan, phrases }) => isScan && phrases.length > 0,
      "has persons": ({ persons }) => Object.keys(persons).length > 0,
      "has addresses": ({ addresses }) => Object.keys(addresses).length > 0,
      "has a messageType": ({ messageType }) => messageType !== undefined,
      "lies outside the root": (one) => isOutside(root, one),
      "has a dangling reference": ({ dangling }) => dangling.length > 0,
    };
    for (const [what, holds] of Object.entries(needed))
      if (!documents.some(holds)) context.addIssue(`List a document that ${what}`);
  });

export type Expected = z.output<typeof expectedSchema>;
