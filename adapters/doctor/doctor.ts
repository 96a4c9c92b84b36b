import { resolve } from "node:path";
import { satisfies } from "compare-versions";
import type { Module } from "../../services/kernel/modules/module.ts";
import { inStartOrder } from "../../services/kernel/modules/module.ts";
import { isInstalled } from "../kernel/optional-packages.ts";
import { nodeVersions, packageVersion } from "../kernel/package-files.ts";
import type { MeshOptions } from "../sdk/owners-mesh.ts";
import { type StoreSettings, storeSettings } from "../sdk/settings.ts";
import { broken, type Check, check, ok, type Verdict, warning } from "./check.ts";
import { checkEventLog } from "./event-log.ts";
import { checkFolders, hasHost } from "./folders.ts";
import { checkServing } from "./serving.ts";

export type Target = Readonly<{ data: string | undefined; module: string | undefined; workingFolder: string }>;

async function examineRuntime(modules: readonly Module[]): Promise<Verdict> {
  if (!satisfies(process.versions.node, nodeVersions())) {
    return broken(`This is Node ${process.versions.node}.`, `Install Node ${nodeVersions()}.`);
  }
  const wanted = modules.flatMap(({ nativeLibraries = [] }) => nativeLibraries);
  await Promise.all(wanted.filter(isInstalled).map((name) => import(name)));
  const lacking = wanted.filter((name) => !isInstalled(name));
  const libraries = lacking.length > 0 ? `without the optional ${lacking.join(", ")}` : "with its native libraries";
  return ok(`Heddle ${packageVersion()} on Node ${process.versions.node}, ${libraries}.`);
}

/** Warns of misspelt server variables. A host would ignore them, and start on a separate local log. */
function examineDeployment({ eventStoreUrl, postgresUrl }: StoreSettings): Verdict {
  const strays = Object.keys(process.env).filter(
    (name) =>
      /^HEDDLE_(EVENT|ES|KURRENT|POSTGR|PG|DATABASE|DB).*(UR[LI]|NAMESPACE|STRING)$/.test(name) &&
      !/^HEDDLE_(EVENTSTORE_(URL|NAMESPACE)|POSTGRES_URL)$/.test(name),
  );
  const detail = eventStoreUrl
    ? `Shared: any number of hosts can use this log${postgresUrl ? "" : ", each with its own read models"}.`
    : "Embedded: one host at a time can use this data folder.";
  if (strays.length === 0) return ok(detail);
  return warning(
    `${detail} Heddle ignores ${strays.join(" or ")}.`,
    "Check the spelling. The variables are HEDDLE_EVENTSTORE_URL, HEDDLE_EVENTSTORE_NAMESPACE and HEDDLE_POSTGRES_URL.",
  );
}

/** Checks what a host would need here. It opens no host, and writes and downloads nothing. */
export async function examine(
  modules: readonly Module[],
  { data, module, workingFolder }: Target,
): Promise<readonly Check[]> {
  const settings = storeSettings({ data }, workingFolder);
  let options: MeshOptions = {};
  // Code loads first, so that its loading time does not count towards a server's timeout.
  const runtime = await check("runtime", "Install the packages again, on a system with glibc.", () =>
    examineRuntime(modules),
  );
  const loaded = module
    ? await check("module", "Fix the module, or correct its path in --module or HEDDLE_MODULE.", async () => {
        options = await (await import("../cli/user-module.ts")).loadUserModule(resolve(workingFolder, module));
        return ok(`${module} loads.`);
      })
    : [];
  const all = inStartOrder([...modules, ...(options.modules ?? [])]);
  const ofModules = await Promise.all(all.map(({ checks }) => checks?.()));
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
    ...ofModules.flatMap((checks) => checks?.({ options, data: settings.data }) ?? []),
    ...checkServing(isHosted, !!settings.eventStoreUrl),
  ]);
  return checks.flat();
}
