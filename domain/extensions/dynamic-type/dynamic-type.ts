import {
  ADMIN_PARTITION,
  builtIn,
  type Decider,
  emit,
  type NodeKind,
  notFound,
  nothing,
  onEvent,
  type Reaction,
  type RunCommand,
  SYSTEM_ID,
} from "../../kernel/public.ts";
import type { Diagnostic } from "./release.ts";

/** `Unavailable` means that compilation could not finish. It does not mean that the source has errors. */
export type CompilationStatus = "Unknown" | "Pending" | "Compiling" | "Ok" | "Error" | "Unavailable";

export type TypeSummary = Readonly<{
  status: CompilationStatus;
  /** The latest compilation, counting from 1. Its release has the same number. */
  run: number;
  lastGoodRelease?: number | undefined;
  pinnedRelease?: number | undefined;
}>;

/** A node type whose schema is compiled from stored TypeScript, with the status of its latest compilation. */
export type DynamicType = TypeSummary &
  Readonly<{ source: string; requestedBy: string; diagnostics: readonly Diagnostic[] }>;

export type Verdict = Readonly<{ status: "Ok" | "Error" | "Unavailable"; diagnostics: readonly Diagnostic[] }>;

export type TypeCommand =
  | { type: "WriteSource"; source: string }
  | { type: "Recompile" }
  | { type: "Pin"; release: number | undefined }
  | { type: "Begin"; run: number }
  | { type: "End"; run: number; verdict: Verdict };

export type TypeEvent =
  | { type: "TypeSourceWritten"; source: string }
  | { type: "CompilationRequested"; run: number; requestedBy: string }
  | { type: "CompilationBegun" }
  | ({ type: "CompilationEnded"; run: number } & Verdict)
  | { type: "ReleasePinned"; release: number | undefined };

/** Types are stored in the admin partition, because their names are global and every host runs their source. */
export const TYPES_NAMESPACE = `${ADMIN_PARTITION}/_NodeType`;

export const releaseInForce = (type: TypeSummary): number | undefined => type.pinnedRelease ?? type.lastGoodRelease;

export const isSettled = ({ status }: TypeSummary): boolean => status !== "Pending" && status !== "Compiling";

function evolveListed(type: TypeSummary | null, event: TypeEvent): TypeSummary | null {
  if (event.type === "TypeSourceWritten") return { run: 0, ...type, status: "Unknown" };
  if (!type) return null;
  switch (event.type) {
    case "CompilationRequested":
      return { ...type, status: "Pending", run: event.run };
    case "CompilationBegun":
      return { ...type, status: "Compiling" };
    case "CompilationEnded":
      return { ...type, status: event.status, ...(event.status === "Ok" && { lastGoodRelease: event.run }) };
    case "ReleasePinned":
      return { ...type, pinnedRelease: event.release };
  }
}

function evolve(state: DynamicType | null, event: TypeEvent): DynamicType | null {
  const summary = evolveListed(state, event);
  if (!summary) return null;
  const type = { source: "", requestedBy: "", diagnostics: [], ...state, ...summary };
  if (event.type === "TypeSourceWritten") return { ...type, source: event.source };
  if (event.type === "CompilationRequested") return { ...type, requestedBy: event.requestedBy, diagnostics: [] };
  return event.type === "CompilationEnded" ? { ...type, diagnostics: event.diagnostics } : type;
}

export const dynamicType: Decider<DynamicType, TypeCommand, TypeEvent> & NodeKind<DynamicType, TypeEvent> = {
  category: "nodetype",
  ...builtIn({ nodeType: "NodeType", paths: /^Admin\/_NodeType\/[^/]+$/, evolveListed }),
  evolve,

  decide(state, command, { path, actor }) {
    const requested: TypeEvent = { type: "CompilationRequested", run: (state?.run ?? 0) + 1, requestedBy: actor };
    if (command.type === "WriteSource") {
      const { source } = command;
      if (source !== state?.source) return emit<TypeEvent>({ type: "TypeSourceWritten", source }, requested);
      return state.status === "Unavailable" ? emit(requested) : nothing;
    }
    if (!state) return notFound(path);
    switch (command.type) {
      case "Recompile":
        return isSettled(state) ? emit(requested) : nothing;
      case "Pin":
        if (command.release === state.pinnedRelease) return nothing;
        return emit({ type: "ReleasePinned", release: command.release });
      case "Begin":
        return command.run === state.run && state.status === "Pending" ? emit({ type: "CompilationBegun" }) : nothing;
      case "End":
        if (command.run !== state.run || isSettled(state)) return nothing;
        return emit({ type: "CompilationEnded", run: command.run, ...command.verdict });
    }
  },
};

export const onCompilationRequest: Reaction<RunCommand> = onEvent(
  dynamicType,
  ["CompilationRequested"],
  ({ path, event }): readonly RunCommand[] => [{ type: "Enqueue", path, run: event.run, as: { actor: SYSTEM_ID } }],
);
