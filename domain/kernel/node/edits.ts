import jsonPatch, { type Operation } from "fast-json-patch";
import { type Draft, produce } from "immer";
import { HeddleError, messageOf } from "../errors.ts";
import { isObject, jsonFault } from "../json.ts";
import { keepingUnknown } from "./unknown-fields.ts";

/**
 * Returns new content, or its argument to change nothing. `known` is the part of the content that its type knows. An
 * edit must be pure, because it runs again if another host wrote first.
 */
export type Edit = (content: unknown, known: unknown) => unknown;

/** Changes the draft, or returns new content. It must be pure: it runs again if another host wrote first. */
// biome-ignore lint/suspicious/noConfusingVoidType: a recipe with a block body returns void.
export type Recipe<Content> = (draft: Draft<Content>) => Draft<Content> | undefined | void;

/**
 * A merge patch (RFC 7396). Objects merge, null removes a field, and any other value, including a list, replaces it.
 */
export type MergePatch<Content> = Content extends readonly unknown[]
  ? Content
  : Content extends object
    ? { readonly [Key in keyof Content]?: MergePatch<Content[Key]> | null }
    : Content;

/** A JSON patch (RFC 6902): a list of operations, such as `add`, `replace` and `test`, that apply atomically. */
export type JsonPatch = readonly Operation[];

export const byRecipe =
  <Content>(recipe: Recipe<Content>): Edit =>
  (content, known) => {
    const proposed = produce(content as Content, (draft: Draft<Content>) => {
      const returned = recipe(draft);
      if (!isObject(returned) || typeof returned.then !== "function") return returned;
      // The async recipe continues with a revoked draft, and its rejection must not crash the process.
      Promise.resolve(returned).catch(() => {});
      throw new HeddleError(
        "InvalidArgument",
        "A recipe must not be async, since it may run again. Await what it needs first, and then update.",
      );
    });
    return keepingUnknown(content, known, proposed);
  };

function checkJson(patch: unknown): void {
  const fault = jsonFault(patch, "patch");
  if (fault) throw new HeddleError("InvalidArgument", `A patch must be plain JSON, but ${fault}.`);
}

export function merged(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const members = new Map(Object.entries(isObject(target) ? target : {}));
  for (const [key, member] of Object.entries(patch)) {
    if (member === null) members.delete(key);
    else if (member !== undefined) members.set(key, merged(members.get(key), member));
  }
  return Object.fromEntries(members);
}

export function byMergePatch(patch: unknown): Edit {
  checkJson(patch);
  return (content) => merged(content, patch);
}

function patchError(error: unknown): HeddleError {
  const [problem] = messageOf(error).split("\n");
  const { name, operation } = isObject(error) ? error : {};
  const where = isObject(operation) ? ` (${operation.op} ${operation.path})` : "";
  const code = name === "TEST_OPERATION_FAILED" ? "Conflict" : "InvalidArgument";
  return new HeddleError(code, `The patch does not apply, so nothing was changed: ${problem}${where}.`);
}

export function byJsonPatch(patch: JsonPatch): Edit {
  checkJson(patch);
  return (content) => {
    try {
      // Later operations can mutate values that earlier ones inserted, so the patch is cloned as well as the content.
      return jsonPatch.applyPatch(content, jsonPatch.deepClone(patch), true, false).newDocument;
    } catch (error) {
      throw patchError(error);
    }
  };
}
