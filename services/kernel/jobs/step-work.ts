import { AsyncLocalStorage } from "node:async_hooks";

type Work = { readonly run: object; readonly step: string; hasEnded: boolean };

const current = new AsyncLocalStorage<Work>();
let underWay = 0;

const isThenable = (value: unknown): boolean => typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

/** Runs a step's work in an async context that distinguishes its calls from the handler's concurrent calls. */
export async function asWorkOf<Value>(run: object, step: string, begin: () => Value | Promise<Value>): Promise<Value> {
  const work = { run, step, hasEnded: false };
  underWay++;
  try {
    const begun = current.run(work, begin);
    // Synchronous work is not awaited, so the storage is disabled before it slows other jobs' promises.
    return isThenable(begun) ? await begun : begun;
  } finally {
    work.hasEnded = true;
    // Before Node 24, an enabled `AsyncLocalStorage` slows every promise in the process.
    if (--underWay === 0) current.disable();
  }
}

/** Returns the name of the step that the caller is inside, if that step belongs to this run and is still running. */
export function enclosingStep(run: object): string | undefined {
  const work = current.getStore();
  return work?.run === run && !work.hasEnded ? work.step : undefined;
}
