/** Tells the operator of trouble in background work, which has no caller to throw to and will be tried again. */
export type Warn = (what: string, error: unknown) => void;
