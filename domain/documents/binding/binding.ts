import { type Decider, type Decision, emit, notFound, nothing, refuse } from "../../kernel/decider.ts";
import { builtIn, type NodeKind } from "../../kernel/node/node.ts";
import { ADMIN_PARTITION, idOf } from "../../kernel/path.ts";
import { type Container, type FolderIdentity, isSameContainer } from "./container.ts";

/** One pass over a container. Runs are numbered from 1, and only the latest can be in progress. */
export type IngestRun = Readonly<{
  number: number;
  /** The folder inside the container to which the run is limited. It is empty for the whole container. */
  root: string;
  pack: string;
  /** The run updates documents from their stored text, and does not access the container. */
  storedOnly?: boolean | undefined;
  /** The user who is asked if creating the content table needs an approval. */
  approver?: string | undefined;
  /** The user who will own the partition if that approval creates it. */
  owner?: string | undefined;
}>;

/** Attaches a container to the partition that owns its documents. Heddle never writes to the container. */
export type StorageBinding = Readonly<{
  container: Container;
  partition: string;
  readOnly: true;
  hasContentTable: boolean;
  run: IngestRun | null;
  /** For a local folder, its identity when it was last attached. */
  identity?: FolderIdentity | undefined;
  /** The folder's earlier paths, and the identities of earlier folders at its path. The latest come first. */
  formerContainers?: readonly Container[];
  formerIdentities?: readonly FolderIdentity[];
  /** The value is `begun` while files are still being unlinked. */
  detachment?: "begun" | "finished" | undefined;
}>;

export type Attach = Readonly<{
  type: "Attach";
  container: Container;
  partition: string;
  identity?: FolderIdentity | undefined;
  /** The caller has verified that this is the binding's own container, even if it has been renamed or moved. */
  isRecognised?: boolean;
}>;

export type BindingCommand =
  | Attach
  | { type: "BeginDetaching" }
  | { type: "FinishDetaching" }
  | { type: "CreateContentTable" }
  /** The caller has seen the previous run end. Requests for the same run number share one run. */
  | { type: "Initialize"; run: IngestRun };

export type BindingEvent =
  | { type: "StorageAttached"; container: Container; partition: string; identity?: FolderIdentity | undefined }
  | { type: "CredentialChanged"; container: Container }
  | { type: "ContainerMoved"; container: Container }
  | { type: "FolderIdentified"; identity: FolderIdentity }
  | { type: "DetachmentBegan" }
  | { type: "StorageDetached" }
  | { type: "StorageReattached" }
  | { type: "ContentTableCreated"; partition: string }
  | { type: "IngestRequested"; run: IngestRun };

export const bindingPath = (name: string): string => `${ADMIN_PARTITION}/Storage/${name}`;

export const detachedNotice = (name: string): string => `${name} has been detached. Attach it again first.`;

const FORMER_KEPT = 32;

const latestFirst = <Item>(latest: Item, earlier: readonly Item[] = []): readonly Item[] =>
  [latest, ...earlier].slice(0, FORMER_KEPT);

function evolve(binding: StorageBinding | null, event: BindingEvent): StorageBinding | null {
  switch (event.type) {
    case "StorageAttached":
      return {
        container: event.container,
        partition: event.partition,
        readOnly: true,
        hasContentTable: false,
        run: null,
        identity: event.identity,
      };
    case "CredentialChanged":
      return binding && { ...binding, container: event.container };
    case "ContainerMoved":
      return (
        binding && {
          ...binding,
          container: event.container,
          formerContainers: latestFirst(binding.container, binding.formerContainers),
        }
      );
    case "FolderIdentified": {
      const former = binding?.identity && { formerIdentities: latestFirst(binding.identity, binding.formerIdentities) };
      return binding && { ...binding, ...former, identity: event.identity };
    }
    case "DetachmentBegan":
      return binding && { ...binding, detachment: "begun" };
    case "StorageDetached":
      return binding && { ...binding, detachment: "finished" };
    case "StorageReattached":
      return binding && { ...binding, detachment: undefined };
    case "ContentTableCreated":
      return binding && { ...binding, hasContentTable: true };
    case "IngestRequested":
      return binding && { ...binding, run: event.run };
  }
}

const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

function attach(binding: StorageBinding | null, command: Attach, path: string): Decision<BindingEvent> {
  const { container, partition, identity, isRecognised } = command;
  if (!binding) return emit({ type: "StorageAttached", container, partition, identity });
  const hasMoved = !isSameContainer(binding.container, container);
  if (binding.partition !== partition || (hasMoved && !isRecognised)) {
    return refuse(
      "NodeAlreadyExists",
      `${path} is already bound to another container or partition. Choose another name for the binding.`,
    );
  }
  const events: BindingEvent[] = [];
  if (differ(binding.container, container))
    events.push({ type: hasMoved ? "ContainerMoved" : "CredentialChanged", container });
  if (identity && differ(binding.identity, identity)) events.push({ type: "FolderIdentified", identity });
  if (binding.detachment) events.push({ type: "StorageReattached" });
  return { events };
}

export const storageBinding: Decider<StorageBinding, BindingCommand, BindingEvent> &
  NodeKind<StorageBinding, BindingEvent> = {
  category: "binding",
  ...builtIn({ nodeType: "StorageBinding", paths: /^Admin\/Storage\/[^/]+$/, evolveListed: evolve }),
  evolve,

  decide(binding, command, { path }) {
    if (command.type === "Attach") return attach(binding, command, path);
    if (!binding) return notFound(path);
    switch (command.type) {
      case "BeginDetaching":
        return binding.detachment ? nothing : emit({ type: "DetachmentBegan" });
      case "FinishDetaching":
        return binding.detachment === "begun" ? emit({ type: "StorageDetached" }) : nothing;
      case "CreateContentTable":
        return binding.hasContentTable ? nothing : emit({ type: "ContentTableCreated", partition: binding.partition });
      case "Initialize": {
        if (binding.detachment) return refuse("Conflict", detachedNotice(idOf(path)));
        const isNext = command.run.number === (binding.run?.number ?? 0) + 1;
        return isNext ? emit({ type: "IngestRequested", run: command.run }) : nothing;
      }
    }
  },
};
