import { AsyncLocalStorage } from "node:async_hooks";

type Work = { readonly run: object; readonly step: string; hasEnded: boolean };

const current = new AsyncLocalStorage<Work>();
let underWay = 0;

const isThenable = (value: unknown): boolean => typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

/** Runs a step's work so that the calls which it makes can be told from those that the handler makes meanwhile. */
export async function asWorkOf<Value>(run: object, step: string, begin: () => Value | Promise<Value>): Promise<Value> {
  const work = { run, step, hasEnded: false };
  underWay++;
  try {
    const begun = current.run(work, begin);
    // Work that is over already ends here, before other jobs' promises are slowed.
    return isThenable(begun) ? await begun : begun;
  } finally {
    work.hasEnded = true;
    // Before Node 24, a storage that is enabled slows every promise of the process.
    if (--underWay === 0) current.disable();
  }
}

/** The running step of this run whose work is the caller, if any. */
export function enclosingStep(run: object): string | undefined {
  const work = current.getStore();
  return work?.run === run && !work.hasEnded ? work.step : undefined;
}
