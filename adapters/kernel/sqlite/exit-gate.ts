// An exiting process stops its threads at any point, and the SQLite add-on aborts the process if a thread is inside one
// of its calls. A flag in shared memory, the gate, makes the exit wait for the current commit and blocks the next.

export type Gate = Int32Array;

const BUSY = 0;
const IDLE = 1;
const SHUT = 2;
const EXIT_WAIT_MS_MAX = 10_000;

const gates = new Set<Gate>();

function shutAll(): void {
  for (const gate of gates) {
    while (Atomics.compareExchange(gate, 0, IDLE, SHUT) === BUSY) {
      if (Atomics.wait(gate, 0, BUSY, EXIT_WAIT_MS_MAX) === "timed-out") break;
    }
  }
}

/** Called by the host. The gate starts as busy, because a new thread first loads the add-on. */
export function addGate(): Gate {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  if (gates.size === 0) process.on("exit", shutAll);
  gates.add(gate);
  return gate;
}

export function removeGate(gate: Gate): void {
  gates.delete(gate);
  if (gates.size === 0) process.off("exit", shutAll);
}

/** Called by the thread. Returns false if the process is exiting. */
export const enter = (gate: Gate): boolean => Atomics.compareExchange(gate, 0, IDLE, BUSY) === IDLE;

export function leave(gate: Gate): void {
  Atomics.compareExchange(gate, 0, BUSY, IDLE);
  Atomics.notify(gate, 0);
}
