import type { Labels, Span } from "../document/labels.ts";
import { literally } from "../document/words.ts";
import { nameAt } from "../labelling/merging.ts";
import type { Section } from "../labelling/sections.ts";
import type { EntityKind, FoundName } from "../labelling/spans.ts";

/** A name that a model reports, with its approximate offset. The model may count offsets in other units than UTF-16. */
export type Claimed = Readonly<{ kind: EntityKind; name: string; near: number; confidence: number }>;

/** Finds a name as a whole word, so `Ann` does not match inside `Anna`. */
function placesOf(name: string, text: string): number[] {
  const whole = new RegExp(`(?<![\\p{L}\\p{M}\\d])${literally(name)}(?![\\p{L}\\p{M}\\d])`, "gu");
  return Array.from(text.matchAll(whole), ({ index }) => index);
}

/**
 * Keeps the reported names that the section really contains, sorted and without overlaps. Their spans refer to the
 * whole text.
 */
export function locateNames({ text, offset }: Section, claims: readonly Claimed[]): readonly FoundName[] {
  const kept: FoundName[] = [];
  for (const { kind, near, confidence, ...claim } of claims.toSorted((a, b) => b.confidence - a.confidence)) {
    const name = claim.name.trim();
    if (name === "" || name.length > text.length) continue;
    const [start] = placesOf(name, text).sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
    if (start === undefined) continue;
    const span: Span = [offset + start, offset + start + name.length];
    if (kept.every(({ span: [from, to] }) => to <= span[0] || span[1] <= from)) kept.push({ kind, span, confidence });
  }
  return kept.sort((a, b) => a.span[0] - b.span[0]);
}

/**
 * Validates another host's labels. It drops names that do not appear at their spans, and persons with unknown roles.
 */
export function grounded(labels: Labels, text: string, roles: readonly string[]): Labels {
  const stands = (kind: EntityKind, name: string, spans: readonly Span[]) =>
    spans.some((span) => nameAt(text, { kind, span }) === name);
  return {
    ...labels,
    persons: labels.persons.filter(({ name, role, spans }) => roles.includes(role) && stands("person", name, spans)),
    organisations: labels.organisations.filter(({ name, spans }) => stands("organisation", name, spans)),
    addresses: labels.addresses.filter(({ text: name, spans }) => stands("address", name, spans)),
  };
}
