import jsonPatch from "fast-json-patch";
import type { Json } from "../json.ts";

/** `before` is absent for what was added, and `after` for what was removed. */
export type Change = Readonly<{
  /** A JSON Pointer into the node, such as `/content/balance`. */
  at: string;
  before?: Json | undefined;
  after?: Json | undefined;
}>;

export function changesBetween(before: object, after: object): readonly Change[] {
  return jsonPatch.compare(before, after).map((operation) => ({
    at: operation.path,
    ...(operation.op !== "add" && { before: jsonPatch.getValueByPointer(before, operation.path) }),
    ...("value" in operation && { after: operation.value }),
  }));
}
