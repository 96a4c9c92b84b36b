import { isObject } from "../../../domain/kernel/json.ts";
import { refuseUnknownOptions } from "../../../domain/kernel/parse-argument.ts";

/** The description of an operation that a host sends to its clients. The remote SDK builds its methods from these. */
export type Signature = Readonly<{
  kind: "call" | "live" | "download" | "composed" | "host only";
  verb?: string;
  path?: string;
  argNames?: readonly string[];
  optionNames?: readonly string[];
  unsentOptions?: readonly string[] | undefined;
  isRepeatable?: boolean | undefined;
  keyOption?: string | undefined;
  isAwaited?: boolean | undefined;
  position?: string | undefined;
  reportsProgress?: boolean | undefined;
  byName?: string | undefined;
  givesType?: boolean | undefined;
}>;

/** The operation that lists the signatures. It is the only one that a client knows in advance. */
export const SIGNATURES = "api.signatures";

/** The subject name for operations that are direct members of the mesh, such as `mesh.query`. */
export const MESH = "mesh";

/** A method's arguments as one object. It refuses an option that the method does not have. */
export function inputOf(signature: Signature, args: readonly unknown[]) {
  const { argNames = [], optionNames = [], unsentOptions = [], byName } = signature;
  const input: Record<string, unknown> = {};
  for (const [place, name] of argNames.entries()) {
    const given = args[place];
    input[name] = name === byName && isObject(given) ? given.name : given;
  }
  const options = args[argNames.length];
  if (!isObject(options)) return input;
  refuseUnknownOptions(options, [...optionNames, ...unsentOptions]);
  for (const name of optionNames) if (options[name] !== undefined) input[name] = options[name];
  return input;
}

/** Whether sending this call twice has the same effect as sending it once. */
export const isSafeToRepeat = (
  { isRepeatable, keyOption }: Pick<Signature, "isRepeatable" | "keyOption">,
  input: unknown,
): boolean => isRepeatable ?? (keyOption !== undefined && isObject(input) && input[keyOption] !== undefined);

/** The inverse of `inputOf`. */
export function argumentsOf(
  { argNames = [], optionNames = [] }: Pick<Signature, "argNames" | "optionNames">,
  input: Record<string, unknown>,
): unknown[] {
  const options = Object.fromEntries(optionNames.filter((name) => name in input).map((name) => [name, input[name]]));
  return [...argNames.map((name) => input[name]), options];
}

/** Returns the value to pass as `after` to resume a live operation from this value. */
export function positionOf({ position }: Pick<Signature, "position">, value: unknown): number | string | undefined {
  if (position === undefined || !isObject(value)) return undefined;
  const found = value[position];
  return typeof found === "string" ? found : Number(found);
}
