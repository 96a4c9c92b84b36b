import type { World } from "../../simulation/world.ts";

/** A step whose first `failures` runs throw. With `isFatal`, they throw a `FinalError`. */
export type Step = Readonly<{ kind: "step"; id: string; ms: number; failures: number; isFatal?: boolean }>;
type Sleep = Readonly<{ kind: "sleep"; id: string; ms: number }>;
type Child = Readonly<{ kind: "child"; id: string; ms: number; fails: boolean }>;

export type Statement =
  | Step
  | Sleep
  | Child
  /** For a node wait, the node is in the awaited state only briefly. */
  | Readonly<{ kind: "signal" | "node"; id: string }>
  | Readonly<{ kind: "try"; body: Program; recovery: Program; rethrows: boolean }>
  /** Retries the step under the same name until it succeeds. */
  | Readonly<{ kind: "insist"; step: Step; pauses: boolean }>
  /** `Promise.all` over steps, any of which may fail. */
  | Readonly<{ kind: "together"; id: string; steps: readonly Step[] }>
  /** `Promise.all` over whole programs, each of which catches its own failures. */
  | Readonly<{ kind: "branches"; branches: readonly Program[] }>
  | Readonly<{ kind: "race"; id: string; runners: readonly (Step | Sleep | Child)[] }>;

export type Program = readonly Statement[];

/** This gap is much longer than the log's delays, so that a race without faults has a predictable winner. */
const RACE_GAP_MS = 700;

export function generate(world: World): Program {
  let count = 0;
  const id = (prefix: string) => `${prefix}${++count}`;
  const some = <Item>(least: number, most: number, make: () => Item) =>
    Array.from({ length: world.between(least, most) }, make);
  const ms = () => world.spanMs(8_000);
  const step = (failures = world.pick([0, 0, 0, 1, 2])): Step => ({ kind: "step", id: id("step"), ms: ms(), failures });

  function race(): Statement {
    const ranks = [1, 2, 3];
    const runners = some(2, 3, () => {
      const kind = world.pick(["step", "sleep", "sleep", "child"] as const);
      const [rank] = ranks.splice(world.between(0, ranks.length - 1), 1);
      return { kind, id: id(kind), ms: rank * RACE_GAP_MS, failures: 0, fails: false };
    });
    return { kind: "race", id: id("race"), runners };
  }

  const attempt = (depth: number, rethrows: boolean, recovery: Program): Statement => ({
    kind: "try",
    body: some(1, 2, () => statement(depth - 1)),
    recovery,
    rethrows,
  });

  function statement(depth: number): Statement {
    const simple = [
      step,
      step,
      step,
      () => ({ ...step(1), isFatal: world.chance(0.3) }),
      () => ({ kind: "sleep", id: id("sleep"), ms: ms() }),
      () => ({ kind: world.pick(["signal", "node"]), id: id("wait") }),
      () => ({ kind: "child", id: id("child"), ms: ms(), fails: world.chance(depth < 2 ? 0.5 : 0.1) }),
      () => ({ kind: "insist", step: step(world.between(1, 2)), pauses: world.chance(0.5) }),
      () => ({ kind: "together", id: id("all"), steps: some(2, 3, () => step(world.pick([0, 1, 2]))) }),
      race,
    ];
    const guarded = () =>
      attempt(
        depth,
        world.chance(0.15),
        some(0, 2, () => statement(depth - 1)),
      );
    const branch = () => [attempt(depth, false, []), ...some(0, 1, () => step(0))];
    const branches = () => ({ kind: "branches", branches: some(2, 3, branch) });
    return world.pick(depth > 0 ? [...simple, guarded, guarded, guarded, guarded, branches, branches] : simple)();
  }

  return some(2, 5, () => statement(2));
}
