import { concatMap } from "rxjs";
import { z } from "zod";
import { HeddleError, hasCode } from "../../../domain/kernel/errors.ts";
import type { JsonPatch } from "../../../domain/kernel/node/edits.ts";
import { detailsSchema, type MeshNode } from "../../../domain/kernel/node/node.ts";
import { type NodeType, openType } from "../../../domain/kernel/node/node-type.ts";
import { asKnown, asType as readAsType } from "../../../domain/kernel/node/plain-node.ts";
import { counted } from "../../../domain/kernel/wording.ts";
import { onHandle } from "../modules/handle.ts";
import { type Caller, call, live } from "../modules/operation.ts";
import { count, flag, json, node, path, text, texts } from "../modules/shapes.ts";
import type { Removed } from "./delete.ts";
import type { NodeApi } from "./handles.ts";

export const asType = text
  .optional()
  .describe(
    "The node's type. If the host has not loaded this type, it accepts any object and the caller must validate it.",
  );

export const typeNamed = async ({ host }: Caller, name: string): Promise<NodeType> =>
  host.nodeTypes.get(name) ?? (await host.nodeTypes.load(name)) ?? openType(name);

const at = { path, nodeType: asType };
type At = Readonly<{ path: string; nodeType?: string | undefined }>;

const handle = async (caller: Caller, { path, nodeType }: At): Promise<NodeApi> =>
  nodeType === undefined ? caller.mesh.node(path) : caller.mesh.node(await typeNamed(caller, nodeType), path);

const asRead = async (caller: Caller, node: MeshNode, nodeType: string | undefined): Promise<MeshNode> =>
  nodeType === undefined
    ? asKnown(node, await caller.host.nodeTypes.known(node.nodeType))
    : readAsType(node, await typeNamed(caller, nodeType));

const expectation = {
  ifRevision: count.optional().describe("Fail with Conflict unless the node is at this revision."),
};
const details = detailsSchema.shape;
const detailsPatch = z
  .record(text, json)
  .describe("The details to change, such as the name and description. Null removes a detail.");
const removed = z.object({ nodes: count, restrictedScopes: texts });

const jsonPatch = z
  .array(z.looseObject({ op: text, path: text }))
  .transform((operations) => operations as unknown as JsonPatch);

export const describeNode = (node: MeshNode): string => JSON.stringify(node, null, 2);

const describeRemoval =
  (verb: string) =>
  ({ nodes, restrictedScopes }: Removed): string =>
    [
      `${verb} ${counted(nodes, "node")}.`,
      ...restrictedScopes.map((scope) => `Access stays restricted at ${scope}, to protect the history there.`),
    ].join("\n");

type Patches = At & Readonly<{ patches: readonly JsonPatch[]; ifRevision?: number | undefined }>;

/**
 * The write's id is stored as its events' correlation, so the log shows whether a conflict is this write's own resend.
 */
async function patchOnce(caller: Caller, input: Patches, writeId: string): Promise<MeshNode> {
  const { path, patches, ifRevision } = input;
  const correlation = `${caller.origin.actor}:${writeId}`;
  const mesh = caller.host.meshFor({ ...caller.origin, correlation });
  try {
    return await (await handle({ ...caller, mesh }, input)).jsonPatches(patches, { ifRevision });
  } catch (error) {
    if (!hasCode(error, "Conflict") || ifRevision === undefined) throw error;
    const { items } = await mesh.audit.history(path, { after: `${ifRevision}`, limit: 1 });
    if (items[0]?.correlation !== correlation) throw error;
    const since = await mesh.audit.history(path, { after: `${ifRevision}`, limit: patches.length });
    const revision = ifRevision + since.items.filter((entry) => entry.correlation === correlation).length;
    return (await mesh.audit.stateAt(path, { revision })) ?? Promise.reject(error);
  }
}

/** The operations on one node. */
export const nodeHandle = onHandle(at, handle, {
  get: call("GET /node", {
    summary: "Read a node, or return null if it does not exist",
    args: at,
    output: node.nullable(),
    command: {
      usage: "node get <path>",
      call: async (mesh, { path }) => {
        const found = await mesh.node(path).get();
        if (!found) throw new HeddleError("NodeNotFound", `There is no node at ${path}.`);
        return found;
      },
      description: "Show a node",
      flags: [],
      print: describeNode,
    },
  }),
  state: call("GET /node/state", {
    summary: "Check whether a node exists, has been deleted, or never existed",
    args: at,
    output: z.enum(["New", "Transient", "Active", "Rejected", "Deleted"]),
  }),
  revisions$: live("GET /node/revisions", {
    summary: "Follow a node, and receive it at each revision",
    args: at,
    options: {
      after: count.min(-1).optional().describe("Start after this revision. Default: start at the current revision."),
    },
    output: z.object({ revision: count, node: node.nullable() }),
    run: (caller, { path, nodeType, after }) =>
      caller.mesh.audit
        .revisions$(path, { after })
        .pipe(
          concatMap(async ({ revision, node }) => ({ revision, node: node && (await asRead(caller, node, nodeType)) })),
        ),
    position: "revision",
  }),
  open: call("POST /node/open", {
    summary: "Read a node, and add it to the caller's recently opened nodes",
    args: at,
    output: node.nullable(),
    isRepeatable: true,
    isConfidential: true,
  }),
  create: call("POST /node", {
    summary: "Create a node",
    args: { ...at, content: json },
    options: details,
    output: node,
  }),
  createIfAbsent: call("PUT /node", {
    summary: "Create a node unless its path is taken",
    args: { ...at, content: json },
    options: details,
    output: z.object({ node, created: flag }),
  }),
  mergePatch: call("PATCH /node", {
    summary: "Change a node's content by an RFC 7396 merge patch",
    args: { ...at, patch: json },
    options: expectation,
    output: node,
  }),
  jsonPatch: call("POST /node/patch", {
    summary: "Change a node's content by an RFC 6902 patch",
    args: { ...at, patch: jsonPatch },
    options: expectation,
    output: node,
  }),
  jsonPatches: call("POST /node/patches", {
    summary: "Apply several RFC 6902 patches atomically, each as its own revision",
    args: { ...at, patches: z.array(jsonPatch).min(1).max(1_000) },
    options: expectation,
    output: node,
  }),
  commit: call("POST /node/commit", {
    summary: "Apply patches at an expected revision; a resend with the same writeId returns the original result",
    args: { ...at, patches: z.array(jsonPatch).min(1).max(1_000), ifRevision: count.min(0), writeId: z.uuid() },
    output: node,
    isRepeatable: true,
    run: (caller, input) => patchOnce(caller, input, input.writeId),
  }),
  describe: call("PATCH /node/details", {
    summary: "Change a node's details, such as its name and description",
    args: { ...at, details: detailsPatch },
    options: expectation,
    output: node,
  }),
  delete: call("DELETE /node", {
    summary: "Delete a node and everything below it, keeping their history",
    args: at,
    options: expectation,
    output: removed,
    command: {
      usage: "node delete <path>",
      call: (mesh, { path, ifRevision }) => mesh.node(path).delete({ ifRevision }),
      flags: ["ifRevision"],
      print: describeRemoval("Deleted"),
    },
  }),
  moveTo: call("POST /node/move", {
    summary: "Move a node and everything below it",
    args: { ...at, target: path.describe("The destination path.") },
    output: removed,
    command: {
      usage: "node move <source> <target>",
      call: (mesh, { path, target }) => mesh.node(path).moveTo(target),
      names: { path: "source" },
      flags: [],
      print: describeRemoval("Moved"),
    },
  }),
  copyTo: call("POST /node/copy", {
    summary: "Copy a node and everything below it that you can read",
    args: { ...at, target: path.describe("The destination path.") },
    options: { force: flag.optional().describe("Replace nodes that already exist at the destination.") },
    output: z.object({ copied: count, skipped: count, builtIn: count }),
    command: {
      usage: "node copy <source> <target>",
      call: (mesh, { path, target, force }) => mesh.node(path).copyTo(target, { force }),
      names: { path: "source" },
      flags: ["force"],
      print: ({ copied, skipped, builtIn }) =>
        `Copied ${counted(copied, "node")}. Skipped ${skipped} already at the target and ${builtIn} built in.`,
    },
  }),
});
