import { passJob } from "../../services/extensions/diagnosis/pass.ts";
import type { HostOptions } from "../../services/kernel/host-options.ts";
import type { Mesh } from "../../services/public.ts";
import { installTriage } from "../extensions/github/repositories.ts";

/** Jobs and the like that are built on the public API alone, in the shape that a user passes to `openMesh`. */
export type Module = Pick<HostOptions, "types" | "jobs" | "governedActivities">;

/** `as` is that of the open mesh, and works once a job runs. `data` is the data folder. */
type Install = (as: (identity: string) => Mesh, data: string) => Module;

const BUILT_INS: readonly Install[] = [
  () => ({ jobs: [passJob(async () => (await import("../extensions/diagnosis/instruments.ts")).instruments)] }),
  installTriage,
];

export function withBuiltIns(options: HostOptions, as: (identity: string) => Mesh, data: string): HostOptions {
  const modules = [...BUILT_INS.map((install) => install(as, data)), options];
  return {
    ...options,
    types: modules.flatMap(({ types = [] }) => types),
    jobs: modules.flatMap(({ jobs = [] }) => jobs),
    governedActivities: modules.flatMap(({ governedActivities = [] }) => governedActivities),
  };
}
