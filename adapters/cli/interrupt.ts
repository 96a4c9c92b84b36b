const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Resolves at the first interrupt. A second one kills the process. */
export const firstInterrupt = () =>
  new Promise<(typeof SIGNALS)[number]>((resolve) => {
    function onSignal(signal: (typeof SIGNALS)[number]): void {
      // This is deferred, because the lock on a model's download kills the process if its listener is the only one.
      setImmediate(() => {
        for (const each of SIGNALS) process.off(each, onSignal);
      });
      resolve(signal);
    }
    for (const signal of SIGNALS) process.on(signal, onSignal);
  });
