import { resolve } from "node:path";
import { describeModels } from "../../../services/documents/models/operations.ts";
import type { DownloadProgress } from "../../../services/documents/ports/models.ts";
import { show } from "../../cli/format.ts";
import { firstInterrupt } from "../../cli/interrupt.ts";
import { portNumber } from "../../cli/serve.ts";
import type { Commands, Output } from "../../cli/task.ts";
import { downloading } from "../ingestion/commands.ts";
import { pictureModel } from "./catalogue.ts";

const DEFAULT_PORT = 7420;

type ServeFlags = { host: string; port: number; token?: string; pack?: string[] };

async function serve(output: Output, { host, port, token, pack = [] }: ServeFlags): Promise<void> {
  const { createLocalModels } = await import("./local-models.ts");
  const { serveModels } = await import("../remote-models/service/server.ts");
  const packs = pack.map((folder) => resolve(output.workingFolder, folder));
  const models = createLocalModels();
  const service = await serveModels(models, { host, port, token, packs });
  try {
    for (const one of ["generic", ...packs]) {
      await models.prepare(one, (progress) => output.terminal.progress(downloading(progress)));
    }
    await show(output, { url: service.url }, ({ url }) => `Serving the models at ${url}`);
    await firstInterrupt();
  } finally {
    service.close();
    await models.close();
  }
}

async function fetchInto(output: Output, given: string | undefined, withPictures: boolean): Promise<void> {
  const { ModelPool } = await import("./model-pool.ts");
  const { defaultSource } = await import("./model-cache.ts");
  const folder = given === undefined ? defaultSource().folder : resolve(output.workingFolder, given);
  const pool = new ModelPool({ folder }, 1);
  const report = (progress: DownloadProgress) => output.terminal.progress(downloading(progress));
  try {
    await pool.runtime(report);
    if (withPictures) await pool.runtimeOf(pictureModel, report);
  } finally {
    await pool.close();
  }
  await show(output, { folder }, () => `The models are in ${folder}. Point HEDDLE_MODELS at it, or at a copy.`);
}

export const modelCommands: Commands = (program, perform) => {
  const models = program
    .command("models")
    .description("download or serve the local models, and choose which remote models a partition may use");
  models
    .command("residency")
    .argument("<regions...>", 'the allowed regions, or "none" to allow only local models')
    .description(
      "set the regions whose remote models may process a partition, and wait until its documents are embedded again",
    )
    .option("--partition <name>", "the partition to change", "default")
    .action((regions: string[], { partition }: { partition: string }) =>
      perform({
        access: "runs jobs",
        async run(session) {
          const { mesh } = session;
          const { job } = await mesh.models.setResidency(partition, regions.join() === "none" ? [] : regions);
          const { outage } = job === null ? { outage: undefined } : await mesh.models.awaitEmbedding(job);
          await show(session, await mesh.models.get(partition), describeModels);
          return outage === undefined;
        },
      }),
    );
  models
    .command("fetch")
    .argument("[folder]", "the folder to put the models in (default: HEDDLE_MODELS, or your cache folder)")
    .description("download and build the local models, for example to copy them to a machine with no network")
    .option("--no-pictures", "skip the model that labels pictures")
    .action((folder: string | undefined, { pictures }: { pictures: boolean }) =>
      perform({ access: "none", run: (output) => fetchInto(output, folder, pictures) }),
    );
  models
    .command("serve")
    .description("serve the local models to other hosts until interrupted")
    .option("--host <address>", "the address to listen on; any address other than loopback needs --token", "127.0.0.1")
    .option("--port <number>", "the port to listen on; 0 picks a free port", portNumber, DEFAULT_PORT)
    .option("--token <reference>", "the token that hosts must send, as env:NAME or file:PATH")
    .option("--pack <folder...>", "your own packs to serve, at the same paths as on the hosts")
    .action((flags: ServeFlags) => perform({ access: "none", run: (output) => serve(output, flags) }));
};
