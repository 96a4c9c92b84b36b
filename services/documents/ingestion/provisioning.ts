import { z } from "zod";
import { bindingPath, storageBinding } from "../../../domain/documents/binding/binding.ts";
import { collectionPath } from "../../../domain/documents/document/document.ts";
import type { Rules } from "../../../domain/kernel/access/rules.ts";
import { INGEST_SERVICE } from "../../../domain/kernel/access/subjects.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { ADMIN_PARTITION } from "../../../domain/kernel/path.ts";
import { queuePath } from "../../../domain/kernel/queue/queue.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Mesh } from "../../kernel/mesh.ts";
import { defineGovernedActivity } from "../../workflow/approvals/activity.ts";
import { INGEST_QUEUE } from "../queue.ts";
import { bindingNamed } from "./run.ts";

/** The rights that the service needs to create the binding's documents, and to run the jobs that read them. */
const needsOf = (partition: string, binding: string) =>
  [
    { scope: collectionPath(partition, binding), permission: "Create", role: "Editor" },
    { scope: queuePath(partition, INGEST_QUEUE), permission: "Execute", role: "Viewer" },
  ] as const;

export const serviceFor = ({ actor, onBehalfOf = actor, cause, correlation }: Origin): Origin => ({
  actor: INGEST_SERVICE,
  onBehalfOf,
  cause,
  correlation,
});

export const isServiceGranted = (rules: Rules, partition: string, binding: string): boolean =>
  needsOf(partition, binding).every(({ scope, role }) => rules.rolesAt(scope, INGEST_SERVICE)?.[role] === "granted");

export async function grantService({ access }: Mesh, partition: string, binding: string): Promise<void> {
  for (const { scope, role } of needsOf(partition, binding)) await access.grant(scope, INGEST_SERVICE, role);
}

/**
 * Acts as the service identity. Throws `AccessDenied` if that identity lacks a right, even if the table already exists.
 */
export async function createContentTable(host: Kernel, binding: string, origin: Origin): Promise<void> {
  const service = serviceFor(origin);
  const { partition } = await bindingNamed(host, binding);
  for (const { scope, permission } of needsOf(partition, binding))
    await host.access.require(service, permission, scope);
  await host.streams.execute(storageBinding, bindingPath(binding), { type: "CreateContentTable" }, service);
}

const provisionInput = z.object({ binding: z.string(), partition: z.string(), owner: z.string() });
export type ProvisionInput = z.infer<typeof provisionInput>;

export const provisioning = (host: Kernel) =>
  defineGovernedActivity("storage.provision-content-table", {
    input: provisionInput,
    signerNeeds: ({ partition }) => ({ permission: "Create", path: partition }),
    requesterNeeds: () => ({ permission: "All", path: ADMIN_PARTITION }),
    async preview({ binding, partition, owner }) {
      const isNew = !(await host.access.rules()).partition(partition);
      return [
        ...(isNew ? [`Create the partition ${partition}, owned by ${owner}.`] : []),
        `Create the content table of ${binding} in ${partition}, and let ${INGEST_SERVICE} fill it.`,
        `Whoever can read ${collectionPath(partition, binding)} will be able to read and search the container's documents.`,
      ].join("\n");
    },
    async execute({ mesh, origin }, { binding, partition, owner }) {
      if (!(await host.access.rules()).partition(partition)) await mesh.access.createPartition(partition, { owner });
      await grantService(mesh, partition, binding);
      await createContentTable(host, binding, origin);
    },
  });
