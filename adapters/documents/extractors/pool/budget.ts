export type Budget = Readonly<{
  /** A worker's resident memory, which includes buffers, WebAssembly and native libraries. */
  memoryBytesMax: number;
  /** The CPU time allowed between two progress reports. Neither a long file nor a busy machine uses it up. */
  stallMsMax: number;
}>;

/** What the watchdog writes to a worker's stderr before it kills the worker. */
export const verdicts = { memory: "watchdog: out of memory", stall: "watchdog: no progress" } as const;

/** The cells of the array that a worker shares with its watchdog. */
export const cells = { busy: 0, progress: 1 } as const;
