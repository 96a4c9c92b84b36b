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
  owesBackfill: boolean;
};

const isTwin = (a: Declared, b: Declared): boolean => a.source === b.source && a.backfill === b.backfill;

const isPresent = ({ isRemoved }: Member): boolean => !isRemoved;

function claim(drafts: readonly Draft[], trigger: Numbered, isAlike: typeof isTwin): boolean {
  for (const draft of drafts) {
    const index = draft.unclaimed.findIndex((member) => isAlike(member, trigger));
    const [member] = index < 0 ? [] : draft.unclaimed.splice(index, 1);
    if (!member) continue;
    draft.triggers.push(trigger);
    draft.owesBackfill ||= trigger.backfill && !member.backfill;
    return true;
  }
  return false;
}

function joinTwin(drafts: readonly Draft[], trigger: Numbered): boolean {
  const draft = drafts.find(({ triggers }) => triggers.some((other) => isTwin(other, trigger)));
  draft?.triggers.push(trigger);
  if (draft) draft.owesBackfill ||= trigger.backfill;
  return draft !== undefined;
}

function merge(drafts: Draft[], first: Draft, other: Draft): void {
  drafts.splice(drafts.indexOf(other), 1);
  first.slots.push(...other.slots);
  first.unclaimed.push(...other.unclaimed);
  first.triggers.push(...other.triggers);
  first.owesBackfill ||= other.owesBackfill;
}

/** Merges lineages that have identical triggers, because those could be swapped without notice. */
function mergeTwins(drafts: Draft[]): void {
  for (const draft of [...drafts]) {
    const first = drafts.find(({ triggers }) => triggers.some((a) => draft.triggers.some((b) => isTwin(a, b))));
    if (first && first !== draft) merge(drafts, first, draft);
  }
}

/** If old source texts vanish and new ones appear, they are treated as edits. Which became which is unknown. */
function succeed(drafts: Draft[], heirs: readonly Numbered[], isLeft: (draft: Draft) => boolean): boolean {
  const [first, ...others] = drafts.filter((draft) => draft.unclaimed.some(isPresent) && isLeft(draft));
  if (!first || heirs.length === 0) return false;
  for (const other of others) merge(drafts, first, other);
  const backfilled = first.unclaimed.filter((member) => isPresent(member) && member.backfill);
  first.owesBackfill ||= heirs.filter(({ backfill }) => backfill).length > backfilled.length;
  first.unclaimed = first.unclaimed.filter(({ isRemoved }) => isRemoved);
  first.triggers.push(...heirs);
  return true;
}

function match(drafts: Draft[], declared: readonly Numbered[]): void {
  const unknown = declared
    .filter((trigger) => !claim(drafts, trigger, isTwin))
    .filter((trigger) => !claim(drafts, trigger, (a, b) => a.source === b.source))
    .filter((trigger) => !joinTwin(drafts, trigger));
  const added = [true, false]
    .map((backfill) => unknown.filter((trigger) => trigger.backfill === backfill))
    .filter((heirs) => !succeed(drafts, heirs, ({ unclaimed }) => unclaimed[0]?.backfill === heirs[0]?.backfill))
    .filter((heirs) => !succeed(drafts, heirs, ({ triggers }) => triggers.length === 0));
  for (const trigger of added.flat().sort((a, b) => a.place - b.place)) {
    if (!joinTwin(drafts, trigger)) drafts.push({ slots: [], unclaimed: [], triggers: [trigger], owesBackfill: true });
  }
  mergeTwins(drafts);
}

/**
 * Matches the declared triggers to the known lineages, which must be sorted by checkpoint. Merged lineages keep the
 * earliest checkpoint, so that no change is skipped.
 */
export function assign(job: string, known: readonly Lineage[], declared: readonly Declared[]): readonly Assignment[] {
  const drafts = known.map(
    ({ slots, members }): Draft => ({ slots: [...slots], unclaimed: [...members], triggers: [], owesBackfill: false }),
  );
  match(
    drafts,
    declared.map((trigger, place) => ({ ...trigger, place })),
  );
  let lastSlot = Math.max(0, ...known.flatMap(({ slots }) => slots));
  const assignments = drafts.map(({ slots, unclaimed, triggers, owesBackfill }) => {
    if (owesBackfill && new Set(triggers.map(({ backfill }) => backfill)).size > 1) {
      const problem = `Some triggers of ${job} share a checkpoint, and only one part of them asks for a backfill.`;
      throw new HeddleError("InvalidArgument", `${problem} Give "backfill" to all of them, or to none.`);
    }
    // A new slot has no checkpoint yet.
    if (owesBackfill) slots.unshift(++lastSlot);
    while (slots.length < triggers.length) slots.push(++lastSlot);
    const removed = unclaimed.filter((member) => !triggers.some((trigger) => isTwin(trigger, member)));
    const members: Member[] = [
      ...triggers.map(({ source, backfill }) => ({ source, backfill })),
      ...removed.map((member) => ({ ...member, isRemoved: true as const })),
    ];
    members.sort((a, b) => (a.source < b.source ? -1 : 1));
    return { slots, members, triggers: triggers.map(({ place }) => place) };
  });
  return assignments.sort((a, b) => Math.min(...a.slots) - Math.min(...b.slots));
}
