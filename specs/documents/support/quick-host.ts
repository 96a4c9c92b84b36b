import { join } from "node:path";
import { jest } from "@jest/globals";
import { createExtractor } from "../../../adapters/documents/extractors/extractor.ts";
import { createLocalModels } from "../../../adapters/documents/models/local-models.ts";
import { openPglite } from "../../../adapters/kernel/postgres/pglite.ts";
import { openSqliteLog } from "../../../adapters/kernel/sqlite/sqlite-log.ts";
import { systemClock } from "../../../adapters/kernel/system-clock.ts";
import * as all from "../../../adapters/modules.ts";
import { type OpenMesh, ownersMesh } from "../../../adapters/sdk/owners-mesh.ts";
import { Host } from "../../../services/kernel/host.ts";
import { dataFolder } from "../../support/installation.ts";
import { afterwards } from "../../support/scratch.ts";

/** Caches answers, since a model's answer depends only on its text and the same few texts recur. */
function remembering(work: (...args: any[]) => Promise<unknown>) {
  const answers = new Map<string, Promise<unknown>>();
  return (...args: unknown[]) => {
    const key = JSON.stringify(args);
    if (!answers.has(key)) answers.set(key, work(...args));
    return answers.get(key);
  };
}

/** The real parsers and models, which outlast every host. */
export function startWorkers() {
  const [extractor, local] = [createExtractor({ idleMsMax: 3_600_000 }), createLocalModels()];
  afterwards(() => Promise.all([extractor.close(), local.close()]));
  const [embed, embedQuery, label] = [local.embed, local.embedQuery, local.label].map(remembering);
  return { extractor, models: { ...local, embed, embedQuery, label } };
}

/**
 * A real host that restarts in milliseconds, since its log and database stay open. The database is presented as a
 * server's, so an erasure does not replace its files.
 */
export async function startHost(workers: ReturnType<typeof startWorkers>, stores = {}) {
  const data = dataFolder();
  const warnings: string[] = [];
  const ports = {
    data,
    log: await openSqliteLog(join(data, "log.sqlite")),
    database: { ...openPglite(join(data, "read-models")), resetDeletesFiles: false },
    clock: systemClock,
    warn: (what: string, error: unknown) => warnings.push(`${what}: ${error}`),
    cores: 2,
    machine: { architecture: "x64", platform: "1.0.0" },
    isSoleHost: true,
  };
  async function open() {
    const host = new Host(ports, Object.values(all), {
      stores,
      extractor: workers.extractor,
      localModels: workers.models,
    });
    await host.ready;
    return ownersMesh(host, () => host.close());
  }
  const running = {
    warnings,
    mesh: await open(),
    async restart() {
      await running.mesh.close();
      running.mesh = await open();
    },
    async close() {
      await running.mesh.close();
      await Promise.all([ports.log.close(), ports.database.close()]);
    },
  };
  return running;
}

/** One such host for all the tests of a file, which may spy on its workers. */
export function useQuickHost(onOpen: (mesh: OpenMesh) => void) {
  const workers = startWorkers();
  beforeAll(async () => {
    const { mesh, close } = await startHost(workers);
    afterwards(close);
    onOpen(mesh);
  });
  afterEach(() => jest.restoreAllMocks());
  return workers;
}
