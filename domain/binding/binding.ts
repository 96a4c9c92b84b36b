import { type Decider, emit, notFound, nothing, refuse } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { ADMIN_PARTITION } from "../path.ts";
import { type Container, isSameContainer } from "./container.ts";

/** One pass over a container. Runs are numbered from 1, and only the latest can be under way. */
export type IngestRun = Readonly<{
  number: number;
  /** The folder inside the container to which the walk keeps. Empty for all of it. */
  root: string;
  pack: string;
  /** It brings documents up to date from their stored text, and does not touch the container. */
  storedOnly?: boolean | undefined;
  /** Who is asked, should the content table need an approval. */
  approver?: string | undefined;
  /** Who owns the partition, should that approval create it. */
  owner?: string | undefined;
}>;

/** Ties a container, which Heddle only ever reads, to the partition that owns its documents. */
export type StorageBinding = Readonly<{
  container: Container;
  partition: string;
  readOnly: true;
  hasContentTable: boolean;
  run: IngestRun | null;
}>;

export type BindingCommand =
  | { type: "Attach"; container: Container; partition: string }
  | { type: "CreateContentTable" }
  /** The caller has seen the run before this one end. All who ask for the same number share one run. */
  | { type: "Initialize"; run: IngestRun };

export type BindingEvent =
  | { type: "StorageAttached"; container: Container; partition: string }
  | { type: "CredentialChanged"; container: Container }
  | { type: "ContentTableCreated"; partition: string }
  | { type: "IngestRequested"; run: IngestRun };

export const bindingPath = (name: string): string => `${ADMIN_PARTITION}/Storage/${name}`;

function evolve(binding: StorageBinding | null, event: BindingEvent): StorageBinding | null {
  switch (event.type) {
    case "StorageAttached":
      return {
        container: event.container,
        partition: event.partition,
        readOnly: true,
        hasContentTable: false,
        run: null,
      };
    case "CredentialChanged":
      return binding && { ...binding, container: event.container };
    case "ContentTableCreated":
      return binding && { ...binding, hasContentTable: true };
    case "IngestRequested":
      return binding && { ...binding, run: event.run };
  }
}

export const storageBinding: Decider<StorageBinding, BindingCommand, BindingEvent> &
  NodeKind<StorageBinding, BindingEvent> = {
  category: "binding",
  ...builtIn({ nodeType: "StorageBinding", paths: /^Admin\/Storage\/[^/]+$/, evolveListed: evolve }),
  evolve,

  decide(binding, command, { path }) {
    if (command.type === "Attach") {
      const { container, partition } = command;
      if (!binding) return emit({ type: "StorageAttached", container, partition });
      if (binding.partition !== partition || !isSameContainer(binding.container, container)) {
        return refuse("NodeAlreadyExists", `${path} names another container or partition already.`);
      }
      return JSON.stringify(binding.container) === JSON.stringify(container)
        ? nothing
        : emit({ type: "CredentialChanged", container });
    }
    if (!binding) return notFound(path);
    if (command.type === "CreateContentTable") {
      return binding.hasContentTable ? nothing : emit({ type: "ContentTableCreated", partition: binding.partition });
    }
    const isNext = command.run.number === (binding.run?.number ?? 0) + 1;
    return isNext ? emit({ type: "IngestRequested", run: command.run }) : nothing;
  },
};
