import { isAggregate } from "../aggregate/definition.ts";
import { NOTE_TYPES } from "../aggregate/events.ts";
import { type AggregateBody, aggregateKind } from "../aggregate/kind.ts";
import type { DomainEvent } from "../decider.ts";
import type { Origin } from "../envelope.ts";
import { HeddleError, messageOf } from "../errors.ts";
import type { Failure } from "../job/failure.ts";
import { type MeshNode, meshNode, type NodeBody } from "../node/node.ts";
import { conform, type NodeType } from "../node/node-type.ts";
import { misfit, plainNode } from "../node/plain-node.ts";
import { onTransition, type Reaction, type Transition } from "../process-manager.ts";
import { creatorOf } from "../run.ts";

/** A node's creation or deletion, or one change to its content. */
export type NodeChange<Content> = Readonly<{
  path: string;
  revision: number;
  creator: Origin;
  /** The node was created or deleted by a move. */
  isMove: boolean;
  /** Null if the node did not exist, or if its content did not fit its type. */
  before: MeshNode<Content> | null;
  after: MeshNode<Content> | null;
}>;

/** A change that could not be processed, and will not be retried. */
export type Fault = Readonly<{ type: "Fault"; path: string; revision: number; failure: Failure }>;

/**
 * Runs a user's code on changes to nodes of one type. An error becomes a fault of that node, and blocks nothing else.
 */
export function onNodeChange<Content, Command>(
  type: NodeType<Content, unknown>,
  react: (change: NodeChange<Content>) => readonly Command[],
): Reaction<Command | Fault> {
  function changed(transition: Transition<AggregateBody, DomainEvent>): readonly (Command | Fault)[] {
    const { path, revision, event, before, after, created, envelope } = transition;
    if (after?.stateFault) return [{ type: "Fault", path, revision, failure: after.stateFault }];
    if ((after ?? before)?.nodeType !== type.name || before?.content === after?.content) return [];
    const authorship = {
      createdBy: created.actor,
      createdAt: created.at,
      modifiedBy: envelope.actor,
      modifiedAt: envelope.at,
    };
    const typed = (body: NodeBody | null): MeshNode<Content> | null => {
      const conformed = body && conform(type, body.content);
      if (!body || !conformed) return null;
      if ("content" in conformed) return meshNode(path, revision, { ...body, ...conformed }, authorship);
      if (body === before) return null;
      throw new HeddleError("ValidationFailed", misfit(path, type.name, conformed.fault).message);
    };
    const isMove = !isAggregate(type) && ("movedFrom" in event || "movedTo" in event);
    try {
      return react({ path, revision, isMove, creator: creatorOf(created), before: typed(before), after: typed(after) });
    } catch (error) {
      return [{ type: "Fault", path, revision, failure: { message: messageOf(error) } }];
    }
  }

  if (!isAggregate(type)) {
    return { ...onTransition(plainNode, undefined, changed), mentions: `"nodeType":${JSON.stringify(type.name)}` };
  }
  const kind = aggregateKind(type);
  const reaction = onTransition(kind, undefined, ({ before, after, ...rest }) =>
    NOTE_TYPES.includes(rest.event.type)
      ? []
      : changed({ ...rest, before: before?.body ?? null, after: after?.body ?? null }),
  );
  return { ...reaction, owns: kind.owns };
}
