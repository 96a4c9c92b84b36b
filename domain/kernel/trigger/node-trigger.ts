import type { NodeType } from "../node/named-schema.ts";
import { atOnce, checkImmediate } from "./immediate.ts";

/** A change in a node of one type, for a job's `on`. */
export interface NodeTrigger<Content = unknown> {
  readonly type: NodeType<Content, unknown>;
  readonly on: "created" | "changed" | "deleted";
  /** The original predicate of `changed`. Its source text distinguishes this trigger from the job's others. */
  predicate?(content: Content): boolean;
  /** Whether a change fires the trigger. Null means that the node does not exist. */
  fires(before: Content | null, after: Content | null): boolean;
}

export interface NodeTriggers<Content> {
  /** Fires when a node of this type is created. */
  created(): NodeTrigger<Content>;
  /** Fires when the predicate becomes true, or is true for a new node. It fires again only after being false. */
  changed(predicate: (content: Content) => boolean): NodeTrigger<Content>;
  /** Fires when a node of this type is deleted. */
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
