import { HeddleError } from "../errors.ts";

// A job can have several triggers with the same node type and kind. Triggers have no names and can be reordered, so
// each is identified by its source text. Triggers that cannot be told apart form one lineage, and share a checkpoint.

/** `source` is a hash of the trigger's predicate and input function. */
export type Declared = Readonly<{ source: string; backfill: boolean }>;

/** A removed trigger is remembered, so that it resumes where it stopped if it is added again. */
type Member = Declared & Readonly<{ isRemoved?: true }>;

export type Lineage = Readonly<{
  /** Each slot provides one job id per change, and the first also names the checkpoint. Numbers are never reused. */
  slots: readonly number[];
  members: readonly Member[];
}>;

/** `triggers` are indexes into the declared triggers. */
export type Assignment = Lineage & Readonly<{ triggers: readonly number[] }>;

type Numbered = Declared & Readonly<{ place: number }>;

type Draft = {
  readonly slots: number[];
  /** The members that no declared trigger has claimed. */
  unclaimed: Member[];
  readonly triggers: Numbered[];
  /** One of its triggers asks for a backfill and has not had one. */
  needsBackfill: boolean;
};

const isIdentical = (a: Declared, b: Declared): boolean => a.source === b.source && a.backfill === b.backfill;

const isPresent = ({ isRemoved }: Member): boolean => !isRemoved;

function claim(drafts: readonly Draft[], trigger: Numbered, isAlike: typeof isIdentical): boolean {
  for (const draft of drafts) {
    const index = draft.unclaimed.findIndex((member) => isAlike(member, trigger));
    const [member] = index < 0 ? [] : draft.unclaimed.splice(index, 1);
    if (!member) continue;
    draft.triggers.push(trigger);
    draft.needsBackfill ||= trigger.backfill && !member.backfill;
    return true;
  }
  return false;
}

function joinIdentical(drafts: readonly Draft[], trigger: Numbered): boolean {
  const draft = drafts.find(({ triggers }) => triggers.some((other) => isIdentical(other, trigger)));
  draft?.triggers.push(trigger);
  if (draft) draft.needsBackfill ||= trigger.backfill;
  return draft !== undefined;
}

function merge(drafts: Draft[], first: Draft, other: Draft): void {
  drafts.splice(drafts.indexOf(other), 1);
  first.slots.push(...other.slots);
  first.unclaimed.push(...other.unclaimed);
  first.triggers.push(...other.triggers);
  first.needsBackfill ||= other.needsBackfill;
}

/** Merges lineages that have identical triggers, because those could be swapped without notice. */
function mergeIdentical(drafts: Draft[]): void {
  for (const draft of [...drafts]) {
    const first = drafts.find(({ triggers }) => triggers.some((a) => draft.triggers.some((b) => isIdentical(a, b))));
    if (first && first !== draft) merge(drafts, first, draft);
  }
}

/** If old source texts vanish and new ones appear, they are treated as edits. Which became which is unknown. */
function matchEdited(drafts: Draft[], edited: readonly Numbered[], isLeft: (draft: Draft) => boolean): boolean {
  const [first, ...others] = drafts.filter((draft) => draft.unclaimed.some(isPresent) && isLeft(draft));
  if (!first || edited.length === 0) return false;
  for (const other of others) merge(drafts, first, other);
  const backfilled = first.unclaimed.filter((member) => isPresent(member) && member.backfill);
  first.needsBackfill ||= edited.filter(({ backfill }) => backfill).length > backfilled.length;
  first.unclaimed = first.unclaimed.filter(({ isRemoved }) => isRemoved);
  first.triggers.push(...edited);
  return true;
}

function match(drafts: Draft[], declared: readonly Numbered[]): void {
  const unknown = declared
    .filter((trigger) => !claim(drafts, trigger, isIdentical))
    .filter((trigger) => !claim(drafts, trigger, (a, b) => a.source === b.source))
    .filter((trigger) => !joinIdentical(drafts, trigger));
  const added = [true, false]
    .map((backfill) => unknown.filter((trigger) => trigger.backfill === backfill))
    .filter((edited) => !matchEdited(drafts, edited, ({ unclaimed }) => unclaimed[0]?.backfill === edited[0]?.backfill))
    .filter((edited) => !matchEdited(drafts, edited, ({ triggers }) => triggers.length === 0));
  for (const trigger of added.flat().sort((a, b) => a.place - b.place)) {
    if (!joinIdentical(drafts, trigger))
      drafts.push({ slots: [], unclaimed: [], triggers: [trigger], needsBackfill: true });
  }
  mergeIdentical(drafts);
}

/**
 * Matches the declared triggers to the known lineages, which must be sorted by checkpoint. Merged lineages keep the
 * earliest checkpoint, so that no change is skipped.
 */
export function assign(job: string, known: readonly Lineage[], declared: readonly Declared[]): readonly Assignment[] {
  const drafts = known.map(
    ({ slots, members }): Draft => ({ slots: [...slots], unclaimed: [...members], triggers: [], needsBackfill: false }),
  );
  match(
    drafts,
    declared.map((trigger, place) => ({ ...trigger, place })),
  );
  let lastSlot = Math.max(0, ...known.flatMap(({ slots }) => slots));
  const assignments = drafts.map(({ slots, unclaimed, triggers, needsBackfill }) => {
    if (needsBackfill && new Set(triggers.map(({ backfill }) => backfill)).size > 1) {
      const problem = `Some triggers of ${job} share a checkpoint, but not all of them ask for a backfill.`;
      throw new HeddleError("InvalidArgument", `${problem} Give "backfill" to all of them, or to none.`);
    }
    // A new slot has no checkpoint yet.
    if (needsBackfill) slots.unshift(++lastSlot);
    while (slots.length < triggers.length) slots.push(++lastSlot);
    const removed = unclaimed.filter((member) => !triggers.some((trigger) => isIdentical(trigger, member)));
    const members: Member[] = [
      ...triggers.map(({ source, backfill }) => ({ source, backfill })),
      ...removed.map((member) => ({ ...member, isRemoved: true as const })),
    ];
    members.sort((a, b) => (a.source < b.source ? -1 : 1));
    return { slots, members, triggers: triggers.map(({ place }) => place) };
  });
  return assignments.sort((a, b) => Math.min(...a.slots) - Math.min(...b.slots));
}
