import type { EventSelection, RecordedEvent } from "../../../domain/kernel/aggregate/definition.ts";
import { selectedEvent } from "../../../domain/kernel/aggregate/events.ts";
import { aggregateKind } from "../../../domain/kernel/aggregate/kind.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { idOf, namespaceOf } from "../../../domain/kernel/path.ts";
import type { Reaction } from "../../../domain/kernel/process-manager.ts";
import { onNodeChange } from "../../../domain/kernel/trigger/node-change.ts";
import type { NodeTrigger } from "../../../domain/kernel/trigger/node-trigger.ts";

const NODE_EVENTS = { created: "NodeCreated", changed: "NodeChanged", deleted: "NodeDeleted" } as const;

/** `data` is the node's content. For a deletion, it is the last content. */
export type NodeEvent<Content> = RecordedEvent<(typeof NODE_EVENTS)[NodeTrigger["on"]], Content>;

/** The source of a handler's events. `reaction` returns a matching event, and throws if it cannot read one. */
export type Source = Readonly<{
  type: Pick<NodeType, "name">;
  /** The selected event types of an aggregate, or the kind of change to a node. */
  eventTypes: readonly string[];
  isSelection: boolean;
  reaction: Reaction<RecordedEvent>;
}>;

function selectionSource(selection: EventSelection): Source {
  const { aggregate, types } = selection;
  const kind = aggregateKind(aggregate);
  const reaction: Source["reaction"] = {
    fold: kind,
    owns: kind.owns,
    eventTypes: types,
    needsState: false,
    react: (recorded) => [selectedEvent(selection, recorded) ?? []].flat(),
  };
  return { type: aggregate, eventTypes: types, isSelection: true, reaction };
}

function triggerSource(trigger: NodeTrigger): Source {
  const type = NODE_EVENTS[trigger.on];
  const changes = onNodeChange(trigger.type, ({ isMove, before, after }) => {
    const node = after ?? before;
    const fires = node && !isMove && trigger.fires(before?.content ?? null, after?.content ?? null);
    return fires ? [{ type, data: node.content }] : [];
  });
  const react: Source["reaction"]["react"] = (occurrence) =>
    changes.react(occurrence).map((change) => {
      if (change.type === "Fault") throw new HeddleError("Internal", change.failure.message);
      const { path, revision, envelope } = occurrence;
      const { at, actor, onBehalfOf, correlation } = envelope;
      const place = { nodeType: trigger.type.name, path, scope: namespaceOf(path), id: idOf(path), revision };
      return { ...change, ...place, at, actor, onBehalfOf, correlation };
    });
  return { type: trigger.type, eventTypes: [type], isSelection: false, reaction: { ...changes, react } };
}

export function sourceOf(given: EventSelection | NodeTrigger): Source {
  if (Object.hasOwn(given ?? {}, "aggregate") && "aggregate" in given) return selectionSource(given);
  if (Object.hasOwn(given ?? {}, "fires") && "fires" in given) return triggerSource(given);
  const examples = `Account.events("Opened"), Claim.created(), Claim.changed(predicate) or Claim.deleted()`;
  throw new HeddleError("InvalidArgument", `A process follows events such as ${examples}.`);
}
