import type { DomainEvent, Fold } from "../decider.ts";
import { idOf, namespaceOf } from "../path.ts";

/** How a node presents itself in lists. */
export type NodeDetails = Readonly<{
  name?: string;
  description?: string;
  category?: string;
  icon?: string;
  order?: number;
}>;

export type NodeBody<Content = unknown> = NodeDetails & Readonly<{ nodeType: string; content: Content }>;

export type Authorship = Readonly<{ createdBy: string; createdAt: string; modifiedBy: string; modifiedAt: string }>;

export type MeshNode<Content = unknown> = NodeBody<Content> &
  Authorship &
  Readonly<{
    path: string;
    id: string;
    namespace: string;
    /** That of its latest event. It rises with each real change. */
    revision: number;
  }>;

export const meshNode = <Content>(
  path: string,
  revision: number,
  body: NodeBody<Content>,
  authorship: Authorship,
): MeshNode<Content> => ({ path, id: idOf(path), namespace: namespaceOf(path), ...body, revision, ...authorship });

/** A family of nodes that share events. A node's path alone tells its kind. */
export interface NodeKind<State = unknown, Event extends DomainEvent = DomainEvent> extends Fold<State, Event> {
  owns(path: string): boolean;
  /** The node as a reader sees it. */
  body(state: State): NodeBody;
  /** Folds the body that queries return, which may leave out what is bulky. */
  evolveListed(body: NodeBody | null, event: Event): NodeBody | null;
}

type BuiltIn<Listed, Event> = Readonly<{
  nodeType: string;
  paths: RegExp;
  evolveListed: (listed: Listed | null, event: Event) => Listed | null;
}>;

/** The parts of a kind whose state is its content, and which only its own commands change. */
export function builtIn<Listed, Event extends DomainEvent>({ nodeType, paths, evolveListed }: BuiltIn<Listed, Event>) {
  return {
    owns: (path: string) => paths.test(path),
    body: (content: unknown): NodeBody => ({ nodeType, content }),
    evolveListed(body: NodeBody | null, event: Event): NodeBody | null {
      const content = evolveListed(body && (body.content as Listed), event);
      return content === null ? null : { nodeType, content };
    },
  };
}
