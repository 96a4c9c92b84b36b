import type { World } from "./world.ts";

/** Faults end and clients begin nothing new after this. What is then left undone must get done unaided. */
export const STORM_MS = 30_000;

/** The highest chance of each, for a message, a step or a second of a host's life. */
const CHANCE_MAX = {
  crash: 0.1,
  stop: 0.1,
  freeze: 0.1,
  "clock jump": 0.3,
  "slow message": 0.1,
  "late delivery": 0.3,
  "split delivery": 0.5,
  "broken subscription": 0.03,
  "failed read": 0.1,
  "lost write": 0.1,
  "lost reply": 0.1,
  "late write": 0.1,
  "resent write": 0.1,
  "duplicate send": 0.5,
  "failed step": 0.3,
  "hung step": 0.05,
};

export type Fault = keyof typeof CHANCE_MAX;

export const FAULTS = Object.keys(CHANCE_MAX) as Fault[];

/** Each seed leaves out about half of the faults, since one can hide another: a restart mends a missed wake-up. */
export class Faults {
  readonly #world: World;
  readonly #chances: ReadonlyMap<Fault, number>;

  constructor(world: World) {
    this.#world = world;
    this.#chances = new Map(FAULTS.map((one) => [one, world.chance(0.5) ? CHANCE_MAX[one] * world.random() : 0]));
  }

  strikes(fault: Fault, detail: string): boolean {
    const strikes = this.#world.nowMs < STORM_MS && this.#world.chance(this.#chances.get(fault));
    if (strikes) this.#world.note(fault, detail);
    return strikes;
  }
}
