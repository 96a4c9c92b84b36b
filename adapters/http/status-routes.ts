import { setTimeout as sleep } from "node:timers/promises";
import type { FastifyInstance } from "fastify";
import { ADMIN_PARTITION } from "../../domain/kernel/path.ts";
import { statement } from "../../projections/kernel/sql.ts";
import type { Host } from "../../services/kernel/host.ts";
import { PUBLIC } from "./authenticator.ts";
import type { Metrics } from "./metrics.ts";
import { openApiDocument } from "./openapi.ts";

const PROBE_MS_MAX = 2_000;

export function statusRoutes(app: FastifyInstance, host: Host, metrics: Metrics): void {
  let probe: Promise<boolean> | undefined;
  /** Whether the log and the read models respond. The route is public, so concurrent callers share one probe. */
  function isReady(): Promise<boolean> {
    probe ??= Promise.all([
      host.log.readLast("health"),
      host.readModels.query((sql) => sql.query(statement("select 1"))),
    ])
      .then(
        () => true,
        () => false,
      )
      .finally(() => {
        probe = undefined;
      });
    return Promise.race([probe, sleep(PROBE_MS_MAX, false, { ref: false })]);
  }

  app.get("/health", PUBLIC, async () => ({ live: true, ready: await isReady() }));
  app.get("/health/live", PUBLIC, async () => ({ live: true }));
  app.get("/health/ready", PUBLIC, async (_, reply) => {
    const ready = await isReady();
    return reply.code(ready ? 200 : 503).send({ ready });
  });

  let described: string | undefined;
  app.get("/openapi.json", PUBLIC, async (_, reply) => {
    described ??= JSON.stringify(openApiDocument(host.api.operations));
    return reply.type("application/json").send(described);
  });

  app.get("/metrics", async ({ caller }, reply) => {
    await host.access.require(caller.origin, "Read", ADMIN_PARTITION);
    const { type, text } = await metrics.scrape();
    return reply.type(type).send(text);
  });
}
