import { z } from "zod";
import type { DomainEvent, Fold } from "../decider.ts";
import { isStorableText } from "../json.ts";
import { idOf, namespaceOf } from "../path.ts";
import { mainNodeOf } from "../satellite.ts";
import type { ContentRules } from "./content.ts";
import type { Work } from "./work.ts";

const text = (lengthMax: number) => z.string().max(lengthMax).refine(isStorableText, "It holds NUL or broken Unicode");

export const detailsSchema = z
  .strictObject({
    name: text(1_000),
    description: text(20_000),
    category: text(1_000),
    icon: text(20_000),
    order: z.number(),
    state: z.enum(["Transient", "Active", "Rejected"]),
  })
  .partial();

/** How a node presents itself in lists. */
export type NodeDetails = Readonly<z.infer<typeof detailsSchema>>;

/** Null removes a detail. */
export type DetailsPatch = { readonly [Key in keyof NodeDetails]?: NodeDetails[Key] | null };

/** A path is `New` until it first has a node, and `Deleted` once that is gone. */
export type NodeState = "New" | NonNullable<NodeDetails["state"]> | "Deleted";

export type NodeBody<Content = unknown> = NodeDetails &
  Readonly<{
    nodeType: string;
    content: Content;
    /** Where its earlier history is, as `path@revision`. */
    movedFrom?: string | undefined;
    /** How the work that it has asked for stands, by the name of the watcher or triggered job. */
    work?: Readonly<Record<string, Work>> | undefined;
  }>;

export type Authorship = Readonly<{ createdBy: string; createdAt: string; modifiedBy: string; modifiedAt: string }>;

export type MeshNode<Content = unknown> = NodeBody<Content> &
  Authorship &
  Readonly<{
    path: string;
    id: string;
    namespace: string;
    /** The node that a satellite is about. Any other node names itself. */
    mainNode: string;
    state: NonNullable<NodeDetails["state"]>;
    /** That of its latest event, counted from 0. It rises with each real change. */
    revision: number;
    /** The revision, counted from 1. */
    version: number;
  }>;

export const meshNode = <Content>(
  path: string,
  revision: number,
  body: NodeBody<Content>,
  authorship: Authorship,
): MeshNode<Content> => ({
  path,
  id: idOf(path),
  namespace: namespaceOf(path),
  mainNode: mainNodeOf(path),
  state: "Active",
  ...body,
  revision,
  version: revision + 1,
  ...authorship,
});

/** A family of nodes that share events. A node's path alone tells its kind. */
export interface NodeKind<State = unknown, Event extends DomainEvent = DomainEvent> extends Fold<State, Event> {
  /** Of a built-in kind. No type of a user may take this name. */
  readonly nodeType?: string;
  /** When a subtree is deleted, its nodes go before all others. */
  readonly isDeletedFirst?: boolean;
  /** With these, verification, export and import take in the content that its events commit. */
  readonly content?: ContentRules<Event>;
  owns(path: string): boolean;
  /** With this, an event that carries a record of reads is whole only for those who can read all of that. Others get this. */
  withheld?(event: Event): DomainEvent;
  /** The node as a reader sees it. */
  body(state: State): NodeBody;
  /** Why `body` would throw, as it does for an aggregate whose definition is missing. */
  faultOf?(state: State): string | undefined;
  /** Folds the body that queries return, which may leave out what is bulky. */
  evolveListed(body: NodeBody | null, event: Event): NodeBody | null;
}

export type BuiltIn<Listed, Event> = Readonly<{
  nodeType: string;
  paths: RegExp;
  evolveListed: (listed: Listed | null, event: Event) => Listed | null;
}>;

/** The parts of a kind whose state is its content, and which only its own commands change. */
export function builtIn<Listed, Event extends DomainEvent>({ nodeType, paths, evolveListed }: BuiltIn<Listed, Event>) {
  return {
    nodeType,
    owns: (path: string) => paths.test(path),
    body: (content: unknown): NodeBody => ({ nodeType, content }),
    evolveListed(body: NodeBody | null, event: Event): NodeBody | null {
      const content = evolveListed(body && (body.content as Listed), event);
      return content === null ? null : { nodeType, content };
    },
  };
}
