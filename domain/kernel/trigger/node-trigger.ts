import type { NodeType } from "../node/named-schema.ts";
import { atOnce, checkImmediate } from "./immediate.ts";

/** A change in a node of one type, for a job's `on`. */
export interface NodeTrigger<Content = unknown> {
  readonly type: NodeType<Content, unknown>;
  readonly on: "created" | "changed" | "deleted";
  /** Of `changed`, as it was given. Its text tells this trigger from the job's others. */
  predicate?(content: Content): boolean;
  /** Null stands for no node. */
  fires(before: Content | null, after: Content | null): boolean;
}

export interface NodeTriggers<Content> {
  created(): NodeTrigger<Content>;
  /** Fires when the predicate turns true, or is true of a new node, and not again until it has been false. */
  changed(predicate: (content: Content) => boolean): NodeTrigger<Content>;
  deleted(): NodeTrigger<Content>;
}

export const withTriggers = <Content, Input>(
  type: NodeType<Content, Input>,
): NodeType<Content, Input> & NodeTriggers<Content> => ({
  ...type,
  created: () => ({ type, on: "created", fires: (before, after) => before === null && after !== null }),
  deleted: () => ({ type, on: "deleted", fires: (before, after) => before !== null && after === null }),
  changed(predicate) {
    const what = `The predicate of ${type.name}.changed`;
    checkImmediate(predicate, what);
    const holds = (content: Content | null) => content !== null && atOnce(predicate(content), what);
    return { type, on: "changed", predicate, fires: (before, after) => holds(after) && !holds(before) };
  },
});
