const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Resolves at the first interrupt. A second one kills the process. */
export const firstInterrupt = () =>
  new Promise<(typeof SIGNALS)[number]>((resolve) => {
    function heard(signal: (typeof SIGNALS)[number]): void {
      // Not at once: the lock on a model's download has a listener too, which kills the process if it finds itself alone.
      setImmediate(() => {
        for (const each of SIGNALS) process.off(each, heard);
      });
      resolve(signal);
    }
    for (const signal of SIGNALS) process.on(signal, heard);
  });
