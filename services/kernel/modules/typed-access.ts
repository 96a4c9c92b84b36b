import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Entries, Facade } from "./operation.ts";
import { MESH } from "./signature.ts";

type Tables = Readonly<Record<string, Entries>>;

/** The members that a module's operations add to a mesh. */
export type ModuleApi<Operations> = {
  readonly [Subject in Exclude<keyof Operations, typeof MESH>]: Facade<Operations[Subject]>;
} & (Operations extends Record<typeof MESH, infer Own> ? Facade<Own> : unknown);

export type ModuleFinder = <Operations extends Tables>(
  module: Readonly<{ name: string; operations?: Operations }>,
) => ModuleApi<Operations>;

/**
 * Every mesh, embedded or remote, already has its host's operations. This checks that a module's are there, and types
 * them.
 */
export const moduleFinder =
  (mesh: object): ModuleFinder =>
  <Operations extends Tables>({ name, operations }: Readonly<{ name: string; operations?: Operations }>) => {
    const { [MESH]: own = {}, ...subjects }: Tables = operations ?? {};
    const members = [...Object.keys(own), ...Object.keys(subjects)].map((member) => {
      if (member in mesh) return [member, Reflect.get(mesh, member)];
      throw new HeddleError("InvalidArgument", `The host lacks the module ${name}. Pass it to openMesh in "modules".`);
    });
    return Object.fromEntries(members) as ModuleApi<Operations>;
  };
