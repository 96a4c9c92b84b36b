export type RetryPolicy = Readonly<{
  /** The maximum number of attempts, including the first. */
  attemptsMax: number;
  /** The delay after the first failure. It doubles with each further failure. */
  firstDelayMs: number;
  delayMaxMs: number;
}>;

export const DEFAULT_RETRY_POLICY: RetryPolicy = { attemptsMax: 5, firstDelayMs: 1_000, delayMaxMs: 600_000 };

export const delayAfter = (attempt: number, { firstDelayMs, delayMaxMs }: RetryPolicy): number =>
  Math.min(delayMaxMs, firstDelayMs * 2 ** Math.min(attempt - 1, 40));
