import type { Cancel, Clock } from "../../services/kernel/ports/clock.ts";
import type { World } from "./world.ts";

const START_MS = Date.UTC(2030, 0, 1);
const SKEW_MAX_MS = 60_000;

/**
 * One process of a host, and its clock. All the host's work starts in `after`, so that is where it is frozen or killed.
 */
export class Machine implements Clock {
  readonly name: string;
  readonly #world: World;
  readonly #bornMs: number;
  #skewMs = 0;
  #frozenUntilMs = 0;
  #isDead = false;

  constructor(world: World, name: string) {
    this.name = name;
    this.#world = world;
    this.#bornMs = world.nowMs;
    this.jump();
  }

  now(): number {
    return START_MS + this.#world.nowMs + this.#skewMs;
  }

  monotonicMs(): number {
    return this.#world.nowMs - this.#bornMs;
  }

  after(delayMs: number, callback: () => void): Cancel {
    const fire = () => {
      if (this.#isDead) return;
      const frozenMs = this.#frozenUntilMs - this.#world.nowMs;
      if (frozenMs > 0) cancel = this.#world.after(frozenMs, fire);
      else callback();
    };
    let cancel = this.#world.after(Math.max(0, delayMs), fire);
    return () => cancel();
  }

  pause(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  /** Sets the wall clock ahead of true time, or behind it. */
  jump(): void {
    this.#skewMs = this.#world.pick([-1, 1]) * this.#world.spanMs(SKEW_MAX_MS);
  }

  freeze(durationMs: number): void {
    this.#frozenUntilMs = this.#world.nowMs + durationMs;
  }

  kill(): void {
    this.#isDead = true;
  }
}
