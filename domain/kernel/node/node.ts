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

/** The details that describe a node in lists, such as its name and icon. */
export type NodeDetails = Readonly<z.infer<typeof detailsSchema>>;

/** Null removes a detail. */
export type DetailsPatch = { readonly [Key in keyof NodeDetails]?: NodeDetails[Key] | null };

/** A path is `New` until a node is first created there, and `Deleted` after that node is deleted. */
export type NodeState = "New" | NonNullable<NodeDetails["state"]> | "Deleted";

export type NodeBody<Content = unknown> = NodeDetails &
  Readonly<{
    nodeType: string;
    content: Content;
    /** For a node that was moved here, where its earlier history is, as `path@revision`. */
    movedFrom?: string | undefined;
    /** The status of the work that this node requested, by the name of the watcher or triggered job. */
    work?: Readonly<Record<string, Work>> | undefined;
  }>;

export type Authorship = Readonly<{ createdBy: string; createdAt: string; modifiedBy: string; modifiedAt: string }>;

/** A node as a read or a query returns it. */
export type MeshNode<Content = unknown> = NodeBody<Content> &
  Authorship &
  Readonly<{
    path: string;
    /** The last segment of the path. */
    id: string;
    /** The parent's path. */
    namespace: string;
    /** For a satellite, the node that it belongs to. For any other node, its own path. */
    mainNode: string;
    state: NonNullable<NodeDetails["state"]>;
    /** The number of the node's latest event, counted from 0. A write that changes nothing does not increase it. */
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

/** A family of nodes with the same event types. A node's path determines its kind. */
export interface NodeKind<State = unknown, Event extends DomainEvent = DomainEvent> extends Fold<State, Event> {
  /** The type name of a built-in kind. Users' types cannot take this name. */
  readonly nodeType?: string;
  /** When a subtree is deleted, nodes of this kind are deleted first. */
  readonly isDeletedFirst?: boolean;
  /** Lets verification, export and import include the content that this kind's events commit. */
  readonly content?: ContentRules<Event>;
  owns(path: string): boolean;
  /** Returns the redacted form of an event that has a read record, for callers who cannot read everything in it. */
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

/** Builds the common members of a kind whose state is its content, and which only its own commands can change. */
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
