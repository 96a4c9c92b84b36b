import type { Command } from "commander";
import type { Mesh as MeshApi } from "../../services/kernel/mesh.ts";
import type { OpenMesh } from "../sdk/owners-mesh.ts";

export type Progress = Readonly<{ label: string; done: number; total: number; unit: string }>;

/** Where a command's output goes: this process's streams, or those of a process that has forwarded its command. */
export interface Terminal {
  /** To stdout, as it is. */
  print(text: string): Promise<void>;
  /** To stderr, as a line. */
  complain(text: string): Promise<void>;
  progress(progress: Progress): void;
}

/** A command line, with what is needed to carry it out in another process. */
export type Call = Readonly<{ argv: readonly string[]; workingFolder: string }>;

export type Output = Readonly<{
  terminal: Terminal;
  /** Relative paths start here. */
  workingFolder: string;
  json: boolean;
  /** Aborts when whoever gave the command has gone. */
  signal: AbortSignal;
}>;

/** What a CLI command runs with: a mesh, a terminal and the global options. */
export type Session = Output &
  Readonly<{
    /** Embedded, or connected to a remote host. */
    mesh: MeshApi & Readonly<{ as(identity: string): MeshApi }>;
    /** For what needs the store itself. With a remote host it throws, and says so. */
    local(): OpenMesh;
  }>;

export const AS_OPTION = ["--as <user>", "act as this user; needs access to the data folder"] as const;

/** The mesh of whoever `--as` names, or else of the caller. */
export const meshAs = ({ mesh }: Session, identity: string | undefined): MeshApi =>
  identity === undefined ? mesh : mesh.as(identity);

/** Resolves with false to exit with 1, having said why. */
// biome-ignore lint/suspicious/noConfusingVoidType: most tasks return nothing.
type Run<Context> = (context: Context) => Promise<boolean | void>;

/** What a parsed command line asks for. */
export type Task =
  | Readonly<{
      /**
       * `reads` needs existing data and starts no job. `writes` starts none either. `runs jobs` needs a host that does,
       * and must be safe to begin again, since that host may stop midway. `hosts` must be the host itself.
       * So must `serves`, which logs JSON lines and for which an interrupt is the normal end.
       */
      access: "reads" | "writes" | "runs jobs" | "hosts" | "serves";
      /** If the command is the host, it starts no job of another type. */
      onlyJobType?: string;
      /** The host runs no job, process manager or schedule, which takes a log that other hosts share. */
      leavesJobsToOthers?: boolean;
      run: Run<Session>;
    }>
  | Readonly<{ access: "none"; run: Run<Output> }>;

declare module "../../services/kernel/modules/module.ts" {
  interface Declarations {
    /** Those that do more than make one call and print its answer. */
    readonly commands?: readonly Commands[];
    /** The help text for each first word that its operations' commands share, such as `queues`. */
    readonly topics?: Readonly<Record<string, string>>;
  }
}

/**
 * Adds commands to the CLI. Each action passes a task to `perform`, and should load nothing heavy before that task
 * runs.
 */
export type Commands = (program: Command, perform: (task: Task) => void) => void;
