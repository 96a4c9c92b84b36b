export type RetryPolicy = Readonly<{
  /** The first included. */
  attemptsMax: number;
  /** The pause after the first failure. It doubles with each further one. */
  firstDelayMs: number;
  delayMaxMs: number;
}>;

export const DEFAULT_RETRY_POLICY: RetryPolicy = { attemptsMax: 5, firstDelayMs: 1_000, delayMaxMs: 600_000 };

export const delayAfter = (attempt: number, { firstDelayMs, delayMaxMs }: RetryPolicy): number =>
  Math.min(delayMaxMs, firstDelayMs * 2 ** Math.min(attempt - 1, 40));
