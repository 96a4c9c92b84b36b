import { concatMap, firstValueFrom, map, type Observable, of, switchMap } from "rxjs";
import { bindingPath, type StorageBinding, storageBinding } from "../../../domain/documents/binding/binding.ts";
import { parseSegment } from "../../../domain/kernel/path.ts";
import { oneLine } from "../../../domain/kernel/wording.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Caller } from "../host.ts";
import { bindingNamed } from "./run.ts";
import { type RunState, runState$ } from "./run-state.ts";

type BindingState = RunState | Readonly<{ state: "attached" | "detaching" | "detached" }>;

/** A binding, with the state of its latest ingest run. */
export type BindingStatus = StorageBinding & Readonly<{ name: string }> & BindingState;

function stateOf$(host: Kernel, name: string, binding: StorageBinding): Observable<BindingState> {
  if (binding.detachment) return of({ state: binding.detachment === "begun" ? "detaching" : "detached" });
  return binding.run ? runState$(host, name, binding, binding.run.number) : of({ state: "attached" });
}

/** Follows a binding's status. The caller needs Read on the binding for as long as they subscribe. */
export function status$({ host, origin }: Caller<Kernel>, name: string): Observable<BindingStatus> {
  const { feed, access } = host;
  const path = bindingPath(parseSegment(name, "binding's name"));
  return feed.heads$(storageBinding, path).pipe(
    concatMap(async ({ state }) => state ?? access.require(origin, "Read", path).then(() => bindingNamed(host, name))),
    switchMap((binding) => stateOf$(host, name, binding).pipe(map((state) => ({ name, ...binding, ...state })))),
    access.guard(origin, path),
  );
}

export const statusOf = (caller: Caller<Kernel>, name: string): Promise<BindingStatus> =>
  firstValueFrom(status$(caller, name));

export function describeBinding(binding: BindingStatus): string {
  const { name, container, partition, state } = binding;
  const where = container.kind === "folder" ? container.path : `${container.store}/${container.name}`;
  return oneLine(`${name}  ${where} → ${partition}  ${state}  ${"reason" in binding ? binding.reason : ""}`).trimEnd();
}
