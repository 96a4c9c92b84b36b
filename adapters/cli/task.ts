import type { Command } from "commander";
import type { Mesh as MeshApi } from "../../services/kernel/mesh.ts";
import type { OpenMesh } from "../sdk/owners-mesh.ts";

export type Progress = Readonly<{ label: string; done: number; total: number; unit: string }>;

/** Where a command's output goes: this process's streams, or those of a process that has forwarded its command. */
export interface Terminal {
  /** Writes the text to stdout unchanged. */
  print(text: string): Promise<void>;
  /** Writes the text to stderr as one line. */
  complain(text: string): Promise<void>;
  progress(progress: Progress): void;
}

/** A command line, with what another process needs to run it. */
export type Call = Readonly<{ argv: readonly string[]; workingFolder: string }>;

export type Output = Readonly<{
  terminal: Terminal;
  /** Relative paths start here. */
  workingFolder: string;
  json: boolean;
  /** Aborts when the user interrupts the command, or the process that forwarded it disconnects. */
  signal: AbortSignal;
}>;

/** What a CLI command runs with: a mesh, a terminal and the global options. */
export type Session = Output &
  Readonly<{
    /** The mesh, which is either in this process or connected to a remote host. */
    mesh: MeshApi & Readonly<{ as(identity: string): MeshApi }>;
    /** Returns the host's own mesh, for work that needs the data folder. It throws if the host is remote. */
    local(): OpenMesh;
  }>;

export const AS_OPTION = ["--as <user>", "act as this user; needs access to the data folder"] as const;

/** Returns the mesh of the user that `--as` names, or else of the caller. */
export const meshAs = ({ mesh }: Session, identity: string | undefined): MeshApi =>
  identity === undefined ? mesh : mesh.as(identity);

/** To exit with 1, print the reason and resolve to false. */
// biome-ignore lint/suspicious/noConfusingVoidType: most tasks return nothing.
type Run<Context> = (context: Context) => Promise<boolean | void>;

/** What a parsed command line asks for. */
export type Task =
  | Readonly<{
      /**
       * What the task needs from a host:
       * - `reads` needs existing data, and starts no jobs.
       * - `writes` starts no jobs.
       * - `runs jobs` needs a host that runs jobs. It must be safe to repeat, since that host may stop midway.
       * - `hosts` must be the host itself.
       * - `serves` is like `hosts`, but logs JSON lines, and an interrupt is its normal end.
       */
      access: "reads" | "writes" | "runs jobs" | "hosts" | "serves";
      /** If the command is the host, it starts no job of another type. */
      onlyJobType?: string;
      /** The host runs no jobs, process managers or schedules. This needs a log that other hosts share. */
      leavesJobsToOthers?: boolean;
      run: Run<Session>;
    }>
  | Readonly<{ access: "none"; run: Run<Output> }>;

declare module "../../services/kernel/modules/module.ts" {
  interface Declarations {
    /** CLI commands that do more than make one call and print its answer. */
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
