import { type Decider, emit, nothing } from "../decider.ts";
import { builtIn, type NodeKind } from "../node/node.ts";
import { ADMIN_PARTITION } from "../path.ts";

/** Describes what is installed on a host. Hosts with the same installation may share a name. */
export type Instance = Readonly<{
  name: string;
  /** As Node names it, such as `x64` or `arm64`. */
  architecture: string;
  /** The version of the platform. */
  platform: string;
  modules: Readonly<Record<string, string>>;
  agents: readonly string[];
  installPaths: readonly string[];
  /** A disposable instance may be removed at any time, so it runs only jobs that ask for one. */
  disposable: boolean;
}>;

/** The target of a job that asks for any disposable instance. */
export const DISPOSABLE = "disposable";

/** What a job requires of an instance. Versions are minimums. Heddle never installs anything for a job. */
export type Requirements = Partial<Omit<Instance, "name" | "disposable">> & Readonly<{ target?: string }>;

/** The instance on which a job started. A job with requirements records the instance's full description. */
export type Routing = Readonly<{ name: string }> | Instance;

export type InstanceCommand = { type: "Register"; instance: Instance } | { type: "Retire" };
export type InstanceEvent = { type: "InstanceRegistered"; instance: Instance } | { type: "InstanceRetired" };

export const instancePath = (name: string): string => `${ADMIN_PARTITION}/_Instance/${name}`;

const evolve = (_: Instance | null, event: InstanceEvent) =>
  event.type === "InstanceRegistered" ? event.instance : null;

export const instance: Decider<Instance, InstanceCommand, InstanceEvent> & NodeKind<Instance, InstanceEvent> = {
  category: "instance",
  ...builtIn({ nodeType: "Instance", paths: /^Admin\/_Instance\/[^/]+$/, evolveListed: evolve }),
  evolve,
  decide(state, command) {
    if (command.type === "Retire") return state ? emit({ type: "InstanceRetired" }) : nothing;
    if (JSON.stringify(state) === JSON.stringify(command.instance)) return nothing;
    return emit({ type: "InstanceRegistered", instance: command.instance });
  },
};
