// A loader hook that removes a guard from the built code, to show that the checker would notice.

export const GUARDS = {
  fencing: {
    target: 'command.epoch === epoch && status === "running"',
    replacement: 'status === "running"',
  },
  // Covers a host's claim of a job, and a job's claim of a document.
  "claim-revision": {
    target: "expectedRevision: expected ===",
    replacement:
      'expectedRevision: events.some(({ type }) => /^(JobStarted|DocumentClaimed)$/.test(type)) ? "any" : expected ===',
  },
};

let guard;

export function initialize(name) {
  guard = GUARDS[name];
}

/** The patched module sets a flag, without which the host refuses to serve. */
export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (!url.includes("/dist/bundle/") || !`${loaded.source}`.includes(guard.target)) return loaded;
  const patched = `${loaded.source}`.replace(guard.target, guard.replacement);
  return { ...loaded, source: `${patched}\nglobalThis.isSabotaged = true;` };
}
