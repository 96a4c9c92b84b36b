import { defer, type Observable, switchMap } from "rxjs";
import type { Caller, Entries, Operation } from "./operation.ts";
import { argumentsOf } from "./signature.ts";

type Input = Record<string, unknown>;

/**
 * Declares HTTP operations on a handle, such as a node's. The leading arguments, `at`, identify the handle. An
 * operation without its own `run` calls the handle's method of the same name with the remaining arguments.
 */
export function onHandle<At, Host>(
  at: Readonly<Record<keyof At, unknown>>,
  find: (caller: Caller<Host>, input: At) => object | Promise<object>,
  table: Readonly<Record<string, Operation>>,
): Entries {
  const leading = Object.keys(at).length;
  function served(member: string, operation: Operation): Operation {
    const { argNames, input } = operation;
    const own = { argNames: argNames.slice(leading), optionNames: Object.keys(input.shape).slice(argNames.length) };
    function run(caller: Caller<Host>, given: At & Input) {
      const found = async () => find(caller, given);
      const apply = <Result>(handle: object): Result =>
        Reflect.apply(Reflect.get(handle, member), handle, argumentsOf(own, given));
      return operation.kind === "live" ? defer(found).pipe(switchMap(apply<Observable<unknown>>)) : found().then(apply);
    }
    return { run, ...operation };
  }
  return Object.fromEntries(Object.entries(table).map(([member, operation]) => [member, served(member, operation)]));
}
