import { RateLimiterMemory } from "rate-limiter-flexible";
import { HeddleError } from "../../domain/kernel/errors.ts";

/** Allows each key a number of points in a window of time. Each host counts separately. */
export class RateLimit {
  readonly #limiter: RateLimiterMemory;
  readonly #refusal: string;

  constructor(points: number, seconds: number, refusal: string) {
    this.#limiter = new RateLimiterMemory({ points, duration: seconds });
    this.#refusal = refusal;
  }

  /** Throws `RateLimited` once the key's points are used up. */
  async spend(key: string, points = 1): Promise<void> {
    await this.#limiter.consume(key, points).catch(() => {
      throw new HeddleError("RateLimited", this.#refusal);
    });
  }

  /**
   * Counts only failed attempts. The point is spent first and refunded, so that parallel attempts cannot exceed the
   * limit.
   */
  async attempt<Result>(key: string, guess: () => Promise<Result>): Promise<Result> {
    await this.spend(key);
    const result = await guess();
    await this.#limiter.reward(key);
    return result;
  }

  async isSpent(key: string): Promise<boolean> {
    return (await this.#limiter.get(key))?.remainingPoints === 0;
  }
}
