import { type Decider, type Decision, emit, nothing, refuse } from "../../kernel/decider.ts";
import type { ContentRange } from "../../kernel/node/content.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";

/** F1 over all labels of the examples that training did not see, for the heads in use and for the new ones. */
export type Trial = Readonly<{ pack: Scores; partition?: Scores | undefined; together: Scores }>;

type Scores = Readonly<{ before: number; after: number }>;

/** The inputs of one training run. */
export type Lesson = Readonly<{
  pack: string;
  /** The version of the pack's own heads. */
  base: string;
  /** The version of the partition's taxonomy. */
  taxonomy: string;
  /** A hash that changes with any of the fields above, and with any correction. */
  digest: string;
  /** Fingerprints of the corrected documents. */
  learnedFrom: readonly string[];
}>;

/** A version has no content while it is being trained. */
export type HeadsVersion = Lesson & Readonly<{ number: number; content?: ContentRange; trial?: Trial | undefined }>;

/** `version` is the one in use, or 0 for the pack's own heads. `digest` and `trial` describe the last training run. */
export type Standing = Readonly<{ version: number; digest?: string | undefined; trial?: Trial | undefined }>;

/** What one partition has learned, for each pack that it uses. */
export type Learner = Readonly<{
  /** When the next training run starts. It covers all changes made until then. */
  dueMs: number;
  /** The number of the last version that was begun. */
  begun: number;
  versions: readonly HeadsVersion[];
  packs: Readonly<Record<string, Standing>>;
  /** The versions that have been deleted, but whose content may still be in the log. */
  unshredded: readonly number[];
}>;

type Result = Readonly<{ number: number; trial?: Trial | undefined }>;

export type LearnerCommand =
  | { type: "Request"; delayMs: number }
  | { type: "Begin"; lesson: Lesson }
  | ({ type: "Adopt"; content: ContentRange } & Result)
  /**
   * Training produced no usable heads. The current ones stay in use if `keepsIncumbent` is set, and otherwise the
   * pack's own are used.
   */
  | ({ type: "Decline"; keepsIncumbent: boolean } & Result)
  | { type: "RollBack"; pack: string; base: string; to: number | undefined }
  | { type: "Forget"; documents: readonly string[] }
  | { type: "NoteShredded"; numbers: readonly number[] };

export type LearnerEvent =
  | { type: "LearningRequested"; dueMs: number }
  | { type: "TrainingBegun"; number: number; lesson: Lesson }
  | ({ type: "HeadsAdopted"; content: ContentRange } & Result)
  | ({ type: "HeadsDeclined"; version: number } & Result)
  | { type: "HeadsRolledBack"; pack: string; version: number }
  | { type: "HeadsDeleted"; numbers: readonly number[]; because: "erasure" | "age" | "abandoned" }
  | { type: "HeadsShredded"; numbers: readonly number[] };

type Adopted = Extract<LearnerEvent, { type: "HeadsAdopted" }>;

/** The number of versions kept for each pack. */
const VERSIONS_KEPT = 5;

export const EMPTY_LEARNER: Learner = { dueMs: 0, begun: 0, versions: [], packs: {}, unshredded: [] };

export const learnerPath = (partition: string): string => `${partition}/_Learning`;

/** Each version has a content stream of its own, so that it can be deleted alone. */
export const headsPath = (learner: string, number: number): string => `${learner}/${number}`;

/** Oldest first. */
export const storedVersions = ({ versions }: Learner, pack: string): readonly HeadsVersion[] =>
  versions.filter((version) => version.pack === pack && version.content);

/** Heads that were trained on top of another version of the pack are not used. */
export const versionInUse = ({ versions, packs }: Learner, pack: string, base: string): HeadsVersion | undefined =>
  versions.find((version) => version.number === packs[pack]?.version && version.base === base);

const deletion = (versions: readonly HeadsVersion[], because: "erasure" | "age" | "abandoned"): LearnerEvent[] =>
  versions.length === 0 ? [] : [{ type: "HeadsDeleted", numbers: versions.map(({ number }) => number), because }];

function rollBack(
  state: Learner,
  { pack, base, to }: Extract<LearnerCommand, { type: "RollBack" }>,
): Decision<LearnerEvent> {
  const current = versionInUse(state, pack, base)?.number ?? 0;
  const usable = [0, ...storedVersions(state, pack).flatMap((one) => (one.base === base ? [one.number] : []))];
  const version = to ?? usable.findLast((number) => number < current);
  if (version === undefined)
    return refuse("Conflict", "The pack's own heads are in use. There is nothing to roll back.");
  if (!usable.includes(version))
    return refuse(
      "InvalidArgument",
      `Version ${version} is not available. The versions to choose from are ${usable.join(", ")}.`,
    );
  return version === current ? nothing : emit({ type: "HeadsRolledBack", pack, version });
}

function evolve(before: Learner | null, event: LearnerEvent): Learner {
  const state = before ?? EMPTY_LEARNER;
  const { versions, packs, unshredded } = state;
  switch (event.type) {
    case "LearningRequested":
      return { ...state, dueMs: event.dueMs };
    case "TrainingBegun":
      return { ...state, begun: event.number, versions: [...versions, { ...event.lesson, number: event.number }] };
    case "HeadsAdopted":
    case "HeadsDeclined": {
      const { number, trial } = event;
      const trained = versions.find((version) => version.number === number);
      if (!trained) return state;
      const isAdopted = event.type === "HeadsAdopted";
      const standing = { version: isAdopted ? number : event.version, digest: trained.digest, trial };
      return {
        ...state,
        versions: [
          ...versions.filter((one) => one !== trained),
          ...(isAdopted ? [{ ...trained, content: event.content, trial }] : []),
        ],
        packs: { ...packs, [trained.pack]: standing },
      };
    }
    case "HeadsRolledBack":
      return { ...state, packs: { ...packs, [event.pack]: { ...packs[event.pack], version: event.version } } };
    case "HeadsDeleted":
      return {
        ...state,
        versions: versions.filter(({ number }) => !event.numbers.includes(number)),
        packs: Object.fromEntries(Object.entries(packs).filter(([, { version }]) => !event.numbers.includes(version))),
        unshredded: [...unshredded, ...event.numbers],
      };
    case "HeadsShredded":
      return { ...state, unshredded: unshredded.filter((number) => !event.numbers.includes(number)) };
  }
}

export const learner: Decider<Learner, LearnerCommand, LearnerEvent> & NodeKind<Learner, LearnerEvent> = {
  category: "learner",
  content: {
    holderOf: (path, { number }: Adopted) => headsPath(path, number),
    erases: (later, { number }: Adopted) => later.type === "HeadsDeleted" && later.numbers.includes(number),
  },
  ...builtIn({ nodeType: "Learner", paths: /^[^/]+\/_Learning$/, evolveListed: evolve }),
  evolve,

  decide(before, command, { nowMs }) {
    const state = before ?? EMPTY_LEARNER;
    switch (command.type) {
      case "Request": {
        const dueMs = nowMs + command.delayMs;
        return nowMs < state.dueMs && state.dueMs <= dueMs ? nothing : emit({ type: "LearningRequested", dueMs });
      }
      case "Begin": {
        const abandoned = deletion(
          state.versions.filter(({ content }) => !content),
          "abandoned",
        );
        return emit<LearnerEvent>(...abandoned, {
          type: "TrainingBegun",
          number: state.begun + 1,
          lesson: command.lesson,
        });
      }
      case "Adopt":
      case "Decline": {
        const trained = state.versions.find(({ number, content }) => number === command.number && !content);
        if (!trained) return refuse("StaleLease", `Version ${command.number} was deleted while it was being trained.`);
        if (command.type === "Decline") {
          const version = command.keepsIncumbent ? (state.packs[trained.pack]?.version ?? 0) : 0;
          return emit({ type: "HeadsDeclined", number: command.number, trial: command.trial, version });
        }
        const aged = deletion(storedVersions(state, trained.pack).slice(0, 1 - VERSIONS_KEPT), "age");
        return emit<LearnerEvent>({ ...command, type: "HeadsAdopted" }, ...aged);
      }
      case "RollBack":
        return rollBack(state, command);
      case "Forget": {
        const tainted = state.versions.filter(({ learnedFrom }) =>
          learnedFrom.some((one) => command.documents.includes(one)),
        );
        return { events: deletion(tainted, "erasure") };
      }
      case "NoteShredded": {
        const numbers = command.numbers.filter((number) => state.unshredded.includes(number));
        return numbers.length === 0 ? nothing : emit({ type: "HeadsShredded", numbers });
      }
    }
  },
};
