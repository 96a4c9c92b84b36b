import type { World } from "./world.ts";

/**
 * After this time there are no more faults or new requests. The hosts must then finish the remaining work by
 * themselves.
 */
export const STORM_MS = 30_000;

/** The highest probability of each fault, per message, step or second that a host runs. */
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

/** Each seed disables about half of the faults, because one can hide another: a restart repairs a missed wake-up. */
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
