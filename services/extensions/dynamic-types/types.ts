import { concatMap, type Observable } from "rxjs";
import { z } from "zod";
import {
  type DynamicType,
  dynamicType,
  isSettled,
  TYPES_NAMESPACE,
  type TypeCommand,
} from "../../../domain/extensions/dynamic-type/dynamic-type.ts";
import { type Release, release, releasePath } from "../../../domain/extensions/dynamic-type/release.ts";
import {
  ADMIN_PARTITION,
  awaited,
  type Caller,
  call,
  count,
  defineNodeType,
  HeddleError,
  hostOnly,
  type Kernel,
  live,
  type NodeType,
  parseArgument,
  parseSegment,
  StateReader,
  text,
} from "../../kernel/public.ts";
import type { Releases } from "./releases.ts";

type TypesCaller = Caller<Kernel & Readonly<{ releases: Releases }>>;

/** In characters. A release holds the source and its output in one append. */
const sourceSchema = z.string().max(100_000);

const name = text.describe("A dynamic type's name.");
const output = z.object({ status: text });
const mayCompile = () => ["Compile", ADMIN_PARTITION] as const;

const pathOf = (name: string): string => `${TYPES_NAMESPACE}/${parseSegment(name, "type's name")}`;

const readRelease = (caller: Caller, name: string, number: number): Promise<Release> =>
  new StateReader(caller, release).get(releasePath(pathOf(name), number));

async function send({ host, origin }: Caller, name: string, command: TypeCommand): Promise<void> {
  await host.streams.execute(dynamicType, pathOf(name), command, origin);
}

/** Loads the active release on this host, if the type is in use here. */
async function reload({ host }: TypesCaller, name: string): Promise<void> {
  if (host.releases.loaded(name)) await host.releases.load(name);
}

async function load({ host }: TypesCaller, name: string): Promise<NodeType> {
  const type = await host.releases.load(parseSegment(name, "type's name"));
  if (type) return type;
  throw new HeddleError("InvalidNodeType", `There is no dynamic type ${name} that has compiled.`);
}

/** `mesh.types`. */
export const types = {
  /**
   * Stores TypeScript whose default export is a zod schema. If it has changed, a job compiles it. No remote caller
   * may do this, since the source runs in the host's process, where it could read every partition and every file.
   */
  write: hostOnly((caller: TypesCaller) => async (name: string, source: string): Promise<void> => {
    const { nodeTypes, releases, kinds, access } = caller.host;
    kinds.checkNotBuiltIn(defineNodeType(name, z.object({})));
    if (nodeTypes.get(name) !== releases.loaded(name)) {
      throw new HeddleError(
        "NodeAlreadyExists",
        `This host was opened with a type called ${name}. Choose a different name.`,
      );
    }
    const command = { type: "WriteSource", source: parseArgument(sourceSchema, source, "The source") } as const;
    await access.require(caller.origin, ...mayCompile());
    await send(caller, name, command);
  }),

  /** Compiles the same source again, for example after `Unavailable` or an upgrade of zod. */
  recompile: call("POST /type/recompile", {
    summary: "Compile a dynamic type's source again",
    args: { name },
    access: mayCompile,
    method:
      (caller) =>
      (name: string): Promise<void> =>
        send(caller, name, { type: "Recompile" }),
  }),

  /** Keeps one release active, even if later ones compile. Omit the number to use the latest release that compiled. */
  pin: call("POST /type/pin", {
    summary: "Pin a dynamic type to a release, or omit the number to use the latest release that compiled",
    args: { name, number: count.optional() },
    access: mayCompile,
    method:
      (caller: TypesCaller) =>
      async (name: string, number?: number): Promise<void> => {
        if (number !== undefined && (await readRelease(caller, name, number)).code === undefined) {
          throw new HeddleError(
            "InvalidArgument",
            `Release ${number} of ${name} did not compile. Pin a release that did.`,
          );
        }
        await send(caller, name, { type: "Pin", release: number });
        await reload(caller, name);
      },
  }),

  /** Returns a type's source, compilation status and diagnostics. */
  get: call("GET /type", {
    summary: "Read a dynamic type",
    args: { name },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (name: string): Promise<DynamicType> =>
        new StateReader(caller, dynamicType).get(pathOf(name)),
  }),

  /** Emits a type now, and again after each change. */
  changes$: live("GET /type/changes", {
    summary: "Follow a dynamic type",
    args: { name },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (name: string): Observable<DynamicType> =>
        new StateReader(caller, dynamicType).changes$(pathOf(name)),
  }),

  /** Waits until the latest source has compiled or failed. By then, this host uses the type's active release. */
  compiled: awaited("GET /type/verdict", {
    summary: "Wait until a dynamic type's latest source has compiled or failed",
    args: { name },
    output,
    access: "checked inside",
    method:
      (caller: TypesCaller) =>
      (name: string): Observable<DynamicType> =>
        new StateReader(caller, dynamicType)
          .first$(pathOf(name), (type) => type.status !== "Unknown" && isSettled(type))
          .pipe(concatMap((settled) => reload(caller, name).then(() => settled))),
  }),

  /** Returns the source, code and diagnostics of one release. */
  release: call("GET /type/release", {
    summary: "Read one of a dynamic type's releases",
    args: { name, number: count },
    output: z.object({ source: text, code: text.optional(), diagnostics: z.array(z.object({ message: text })) }),
    access: "checked inside",
    method:
      (caller) =>
      (name: string, number: number): Promise<Release> =>
        readRelease(caller, name, number),
  }),

  /** Returns a node type that always uses the active release. Anyone may use it, like a type passed to `openMesh`. */
  load: call("GET /type/loaded", {
    summary: "Check that a dynamic type can be used",
    args: { name },
    output: z.object({ name }),
    access: "checked inside",
    givesType: true,
    method:
      (caller: TypesCaller) =>
      (name: string): Promise<NodeType> =>
        load(caller, name),
    run: async (caller: TypesCaller, { name }) => ({ name: (await load(caller, name)).name }),
  }),
};
