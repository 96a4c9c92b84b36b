import { FAULTS } from "./faults.ts";

export type Size = Readonly<{
  /** The jobs that clients enqueue. Their children, and the jobs of triggers and documents, are additional. */
  jobs: number;
  documents: number;
  faults: Readonly<Record<string, number>>;
  skewMsMax: number;
  /** How many takeovers of each kind to measure. */
  takeovers: number;
  killRounds: number;
  diskFillers: readonly ("limit" | "tmpfs")[];
  soakMinutes: number;
}>;

const each = (count: number) => Object.fromEntries(Object.keys(FAULTS).map((kind) => [kind, count]));

const full: Size = {
  jobs: 5_000,
  documents: 500,
  faults: { ...each(10), "kill -9": 14, "orderly stop": 4, "freeze past the lease": 7 },
  skewMsMax: 30_000,
  takeovers: 3,
  killRounds: 100,
  diskFillers: ["limit", "tmpfs"],
  soakMinutes: 20,
};

const short: Size = {
  jobs: 100,
  documents: 20,
  faults: each(1),
  skewMsMax: 3_000,
  takeovers: 1,
  killRounds: 3,
  diskFillers: ["limit"],
  soakMinutes: 4,
};

/** Just enough to show a missing guard. */
const tiny: Size = { ...short, jobs: 50, documents: 0, faults: { "freeze past the lease": 1 } };

export const SIZES = { full, short, tiny };
