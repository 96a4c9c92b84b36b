/** Gives the secret at `env:NAME` or `file:PATH`. Rejects with `Unavailable`, naming the reference, if there is none. */
export type ReadSecret = (reference: string) => Promise<string>;
