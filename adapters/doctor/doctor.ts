import { resolve } from "node:path";
import { satisfies } from "compare-versions";
import { hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { checkLocalModels, checkRemoteModel } from "../documents/models/checks.ts";
import { parseRemoteModels } from "../documents/remote-models/settings.ts";
import { parseStores, type Stores } from "../documents/storage/store-settings.ts";
import { checkSandbox } from "../extensions/bug-fix/checks.ts";
import { nodeVersions, packageVersion } from "../kernel/package-files.ts";
import type { MeshOptions } from "../sdk/owners-mesh.ts";
import { type StoreSettings, storeSettings } from "../sdk/settings.ts";
import { broken, type Check, check, inTime, ok, type Verdict, warning } from "./check.ts";
import { checkEventLog } from "./event-log.ts";
import { checkFolders, hasHost } from "./folders.ts";
import { checkServing } from "./serving.ts";

export type Patient = Readonly<{ data: string | undefined; module: string | undefined; workingFolder: string }>;

async function examineRuntime(): Promise<Verdict> {
  if (!satisfies(process.versions.node, nodeVersions())) {
    return broken(`This is Node ${process.versions.node}.`, `Install Node ${nodeVersions()}.`);
  }
  await Promise.all([import("onnxruntime-node"), import("sharp"), import("@napi-rs/canvas")]);
  return ok(`Heddle ${packageVersion()} on Node ${process.versions.node}, with its native libraries.`);
}

/** A misspelt server is the worst mistake, since the host would start all the same, on a log of its own. */
function examineDeployment({ eventStoreUrl, postgresUrl }: StoreSettings): Verdict {
  const strays = Object.keys(process.env).filter(
    (name) =>
      /^HEDDLE_(EVENT|ES|KURRENT|POSTGR|PG|DATABASE|DB).*(UR[LI]|NAMESPACE|STRING)$/.test(name) &&
      !/^HEDDLE_(EVENTSTORE_(URL|NAMESPACE)|POSTGRES_URL)$/.test(name),
  );
  const detail = eventStoreUrl
    ? `Shared: any number of hosts${postgresUrl ? "" : ", each with read models of its own"}.`
    : "Embedded: one host.";
  if (strays.length === 0) return ok(detail);
  return warning(
    `${detail} Nothing reads ${strays.join(" or ")}.`,
    "The names are HEDDLE_EVENTSTORE_URL, HEDDLE_EVENTSTORE_NAMESPACE and HEDDLE_POSTGRES_URL.",
  );
}

const checkStore = (name: string, stores: Stores, data: string): Promise<Check> =>
  check(`store ${name}`, "Correct its entry in HEDDLE_STORES, or the secret that it names.", async () => {
    const { createStorage } = await import("../documents/storage/storage.ts");
    try {
      return ok(
        `Its containers can be listed: ${(await inTime(createStorage(data, stores).containers(name))).length}.`,
      );
    } catch (error) {
      if (!hasCode(error, "AccessDenied")) throw error;
      return warning(messageOf(error), "Nothing, if the credential is meant for single containers. Else replace it.");
    }
  });

/** Settings that cannot be read are one broken check, and all else is checked without them. */
async function checkEach<Settings>(
  name: string,
  read: () => Settings,
  checksOf: (settings: Settings) => readonly Promise<Check>[],
): Promise<readonly Check[]> {
  try {
    return await Promise.all(checksOf(read()));
  } catch (error) {
    return [{ check: name, ...broken(messageOf(error), "Correct the setting that this names.") }];
  }
}

/** Checks what a host would need here. It opens no host, and writes and downloads nothing. */
export async function examine({ data, module, workingFolder }: Patient): Promise<readonly Check[]> {
  const settings = storeSettings({ data }, workingFolder);
  const { HEDDLE_STORES, HEDDLE_REMOTE_MODELS } = process.env;
  let options: MeshOptions = {};
  // Code loads first, so that the time it takes is not held against a server.
  const runtime = await check("runtime", "Install the packages again, on a system with glibc.", examineRuntime);
  const loaded = module
    ? await check("module", "Correct the file, or --module or HEDDLE_MODULE.", async () => {
        options = await (await import("../cli/user-module.ts")).loadUserModule(resolve(workingFolder, module));
        return ok(`${module} loads.`);
      })
    : [];
  const postgres = settings.postgresUrl
    ? (await import("./postgres.ts")).checkPostgres(settings.postgresUrl)
    : { check: "read models", ...ok("PGlite, in the data folder. A host rebuilds them if they are damaged.") };
  const isHosted = await hasHost(settings.data);
  const checks = await Promise.all([
    runtime,
    loaded,
    { check: "deployment", ...examineDeployment(settings) },
    ...checkFolders(settings.data, isHosted),
    checkEventLog(settings),
    postgres,
    checkLocalModels(),
    checkEach(
      "remote models",
      () => parseRemoteModels(options.models, HEDDLE_REMOTE_MODELS),
      (models) => models.map(checkRemoteModel),
    ),
    checkEach(
      "stores",
      () => parseStores(options.stores, HEDDLE_STORES),
      (stores) => Object.keys(stores).map((name) => checkStore(name, stores, settings.data)),
    ),
    checkSandbox(),
    ...checkServing(isHosted, !!settings.eventStoreUrl),
  ]);
  return checks.flat();
}
