import { randomUUID } from "node:crypto";
import { document } from "../../../domain/documents/document/document.ts";
import { causeAt, type Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { jobPath } from "../../../domain/kernel/job/job.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { ADMIN_PARTITION, idOf, namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import { secretReference } from "../../../domain/kernel/secret-reference.ts";
import { SYSTEM } from "../../kernel/identities.ts";
import { JobHandle } from "../../kernel/jobs/job-handle.ts";
import { requireUnpaused } from "../../kernel/queues/paused.ts";
import type { ModelsHost } from "../host.ts";
import { INGEST_QUEUE } from "../queue.ts";
import { JOBS } from "./job-types.ts";
import { serviceFor } from "./provisioning.ts";
import { attachedBinding } from "./run.ts";
import { stallsBefore } from "./stalls.ts";

/** Parses an unreadable document again, and waits for the outcome. */
export async function reparse(
  host: ModelsHost,
  origin: Origin,
  path: string,
  password: string | undefined,
): Promise<void> {
  await host.access.require(origin, "Update", path);
  if (password !== undefined) {
    // A secret reference can read the host's environment and files, so it needs a global admin.
    await host.access.require(origin, "All", ADMIN_PARTITION);
    await host.readSecret(parseArgument(secretReference, password, "The password"));
  }
  const [binding, sha256, partition] = [idOf(namespaceOf(path)), idOf(path), partitionOf(path)];
  const { run } = await attachedBinding(host, binding);
  if (!run) throw new HeddleError("NodeNotFound", `There is no document at ${path}.`);
  await requireUnpaused(host, partition, INGEST_QUEUE, "The parse");
  const { root, pack, number } = run;
  const { referencePattern, pictureVersion } = await (await host.models.of(partition)).prepare(pack, () => {});
  const input = {
    binding,
    run: number,
    root,
    pack,
    referencePattern,
    pictureVersion,
    salt: randomUUID(),
    sha256,
    depth: 0,
  };

  const id = `_reparse-${binding}-${randomUUID()}`;
  const claim = { job: jobPath(partition, id), run: number };
  const { head } = await host.streams.execute(document, path, { type: "Reparse", claim, password }, origin);
  const service = serviceFor({
    ...origin,
    cause: causeAt(path, head.revision),
    correlation: head.modified?.correlation,
  });
  const job = await host.enqueuer.enqueue(JOBS.readDocument, input, { partition, id }, service);
  const outage = await stallsBefore(host, new JobHandle(host, SYSTEM, job), id);
  if (outage) throw new HeddleError("Parked", `Reading ${path} is parked. ${outage}`);
}
