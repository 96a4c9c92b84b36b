import { bindingPath, storageBinding } from "../../../domain/documents/binding/binding.ts";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { job as jobKind } from "../../../domain/kernel/job/decider.ts";
import { hasEnded } from "../../../domain/kernel/job/job.ts";
import { someFilesOf } from "../../../projections/documents/binding-queries.ts";
import type { StoresHost } from "../host.ts";
import { passRestrictionsOn } from "./inherit.ts";
import { jobsOfRun } from "./initialize.ts";
import { serviceFor } from "./provisioning.ts";
import { unlink } from "./reconcile.ts";
import { bindingNamed } from "./run.ts";
import { PAGE_FILES } from "./walk.ts";

/** Stops a binding's run and unlinks its files. Its documents keep their content, so attaching it again parses nothing. */
export async function detach(host: StoresHost, name: string, origin: Origin): Promise<void> {
  const { streams, readModels } = host;
  const before = await bindingNamed(host, name);
  if (!before.detachment) await passRestrictionsOn(host, { name, ...before }, serviceFor(origin));
  await streams.execute(storageBinding, bindingPath(name), { type: "BeginDetaching" }, origin);
  const binding = await bindingNamed(host, name);
  for (const path of binding.run ? Object.values(jobsOfRun(name, binding, binding.run.number)) : []) {
    const { state } = await streams.read(jobKind, path);
    if (state && !hasEnded(state)) await streams.execute(jobKind, path, { type: "Cancel" }, origin);
  }
  const collection = collectionPath(binding.partition, name);
  for (;;) {
    const files = await readModels.query((sql) => someFilesOf(sql, collection, PAGE_FILES), "everyHost");
    // It may have been attached again meanwhile.
    if (files.length === 0 || !(await bindingNamed(host, name)).detachment) break;
    await unlink(host, serviceFor(origin), files);
  }
  await streams.execute(storageBinding, bindingPath(name), { type: "FinishDetaching" }, origin);
}
