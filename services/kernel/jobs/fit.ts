import { compare, validate } from "compare-versions";
import { z } from "zod";
import { DISPOSABLE, type Instance, type Requirements } from "../../../domain/kernel/instance/instance.ts";

const version = z.string().refine(validate, "Give a version, such as 2.1 or 2.1.0");

/** What a job can require, and an instance can have. */
export const capabilities = z.object({
  architecture: z.string().optional(),
  platform: version.optional(),
  modules: z.record(z.string(), version).optional(),
  agents: z.array(z.string()).optional(),
  installPaths: z.array(z.string()).optional(),
});

const olderThan = (what: string, has: string | undefined, needs: string | undefined): string[] =>
  needs === undefined || (has !== undefined && compare(has, needs, ">=")) ? [] : [`${what} ${needs} or later`];

const missing = (what: string, has: readonly string[], needs: readonly string[] = []): string[] =>
  needs.filter((one) => !has.includes(one)).map((one) => `${what} ${one}`);

function wrongTarget({ name, disposable }: Instance, target: string | undefined): string[] {
  if (target === undefined) return disposable ? ["an instance that is not disposable"] : [];
  if (target === DISPOSABLE) return disposable ? [] : ["a disposable instance"];
  return target === name ? [] : [`the instance ${target}`];
}

/** Lists, in words, what an instance lacks to run a job. The list is empty if the instance can run it. */
export function lacks(instance: Instance, needs: Requirements | undefined): readonly string[] {
  if (!needs) return wrongTarget(instance, undefined);
  const modules = new Map(Object.entries(instance.modules));
  return [
    ...wrongTarget(instance, needs.target),
    ...missing("architecture", [instance.architecture], needs.architecture ? [needs.architecture] : []),
    ...olderThan("platform", instance.platform, needs.platform),
    ...Object.entries(needs.modules ?? {}).flatMap(([name, least]) =>
      olderThan(`module ${name}`, modules.get(name), least),
    ),
    ...missing("agent", instance.agents, needs.agents),
    ...missing("install path", instance.installPaths, needs.installPaths),
  ];
}

export const fits = (instance: Instance, needs: Requirements | undefined): boolean =>
  lacks(instance, needs).length === 0;
