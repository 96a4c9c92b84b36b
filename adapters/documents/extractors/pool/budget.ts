export type Budget = Readonly<{
  /** A worker's resident memory, which takes in buffers, WebAssembly and native libraries. */
  memoryBytesMax: number;
  /** Processor time between two signs of progress, so that neither a long file nor a busy machine uses it up. */
  stallMsMax: number;
}>;

/** The last words of a worker that its watchdog ends, on its stderr. */
export const verdicts = { memory: "watchdog: out of memory", stall: "watchdog: no progress" } as const;

/** The cells of the array that a worker shares with its watchdog. */
export const cells = { busy: 0, progress: 1 } as const;
