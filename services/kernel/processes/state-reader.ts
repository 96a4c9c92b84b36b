import { filter, map, type Observable, take } from "rxjs";
import { type DomainEvent, type Fold, notFound } from "../../../domain/kernel/decider.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { NodeKind } from "../../../domain/kernel/node/node.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import type { Kernel } from "../kernel.ts";

/** Reads the nodes of one kind for one caller, and checks the right to read them. */
export class StateReader<State, Event extends DomainEvent> {
  readonly #host: Kernel;
  readonly #origin: Origin;
  readonly #kind: Fold<State, Event> & Pick<NodeKind, "owns">;

  constructor(
    { host, origin }: Readonly<{ host: Kernel; origin: Origin }>,
    kind: Fold<State, Event> & Pick<NodeKind, "owns">,
  ) {
    this.#host = host;
    this.#origin = origin;
    this.#kind = kind;
  }

  parsePath(given: string): string {
    const path = parsePath(given);
    if (this.#kind.owns(path)) return path;
    throw new HeddleError("InvalidPath", `${path} is not a valid ${this.#kind.category} path.`);
  }

  async get(given: string): Promise<State> {
    const path = this.parsePath(given);
    const { state } = await this.#host.streams.read(this.#kind, path);
    await this.#host.access.require(this.#origin, "Read", path);
    return existing(path, state);
  }

  changes$(given: string): Observable<State> {
    const path = this.parsePath(given);
    return this.#host.feed.heads$(this.#kind, path).pipe(
      this.#host.access.guard(this.#origin, path),
      map(({ state }) => existing(path, state)),
    );
  }

  /** Emits the first state, from now on, for which `holds` is true. */
  first$(path: string, holds: (state: State) => boolean): Observable<State> {
    return this.changes$(path).pipe(filter(holds), take(1));
  }
}

/** State is shared with the cache, so callers get a copy that they may change. */
function existing<State>(path: string, state: State | null): State {
  if (state === null) throw new HeddleError("NodeNotFound", notFound(path).message);
  return structuredClone(state);
}
