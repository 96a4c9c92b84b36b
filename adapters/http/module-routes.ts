import type { FastifyInstance } from "fastify";
import type { Host } from "../../services/kernel/host.ts";
import type { Kernel } from "../../services/kernel/kernel.ts";

// No public type may import this file, because Fastify's types need Node's types.
declare module "../../services/kernel/modules/module.ts" {
  interface Declarations {
    /** Adds routes that are not operations, such as a webhook. */
    routes?(app: FastifyInstance, host: Kernel): Promise<unknown>;
  }
}

export async function moduleRoutes(app: FastifyInstance, host: Host): Promise<void> {
  for (const module of host.modules) await module.routes?.(app, host.hostOf(module));
}
