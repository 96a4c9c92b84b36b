/** Warns the operator of an error in background work, which has no caller to throw to and will be retried. */
export type Warn = (what: string, error: unknown) => void;
