/**
 * Reads the secret at `env:NAME` or `file:PATH`. If it is missing, rejects with `Unavailable` and names the reference.
 */
export type ReadSecret = (reference: string) => Promise<string>;
