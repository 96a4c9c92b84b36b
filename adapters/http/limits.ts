import { RateLimiterMemory } from "rate-limiter-flexible";
import { HeddleError } from "../../domain/kernel/errors.ts";

/** So many for each key in a window of time, on this host. */
export class Allowance {
  readonly #limiter: RateLimiterMemory;
  readonly #refusal: string;

  constructor(points: number, seconds: number, refusal: string) {
    this.#limiter = new RateLimiterMemory({ points, duration: seconds });
    this.#refusal = refusal;
  }

  /** Throws `RateLimited` once the allowance is used up. */
  async spend(key: string, points = 1): Promise<void> {
    await this.#limiter.consume(key, points).catch(() => {
      throw new HeddleError("RateLimited", this.#refusal);
    });
  }

  /** Spends before the attempt, so that many at once cannot outrun the count, and refunds one that succeeds. */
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
