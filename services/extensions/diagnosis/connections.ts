import { INSTANCES, Instance, type Report, reportSchema } from "../../../domain/extensions/diagnosis/instance.ts";
import { settingsSchema } from "../../../domain/extensions/diagnosis/settings.ts";
import { settingsFault } from "../../../domain/extensions/diagnosis/settings-fault.ts";
import { HeddleError, type Mesh, parseArgument } from "../../kernel/public.ts";
import { requirePerson } from "../finding/findings.ts";
import { placedPass, placeOf, requireGlobalAdmin, sealOf } from "./pass.ts";

function nodeOf(mesh: Mesh, instance: string) {
  if (/^[a-z0-9][\w-]{0,62}$/i.test(instance)) return mesh.node(Instance, `${INSTANCES}/${instance}`);
  throw new HeddleError(
    "InvalidArgument",
    "An instance's name must be 1 to 63 letters, digits, - and _, and start with a letter or digit.",
  );
}

async function connected(mesh: Mesh, instance: string) {
  await requireGlobalAdmin(mesh);
  const content = (await nodeOf(mesh, instance).get())?.content;
  if (content?.connection) return content;
  throw new HeddleError("NodeNotFound", `No instance ${instance} is connected. See heddle diagnosis list.`);
}

/**
 * Starts diagnosing an instance, or replaces its settings. `connection` must be a new id. Findings that were already
 * filed are remembered.
 */
export async function connectInstance(mesh: Mesh, instance: string, given: unknown, connection: string): Promise<void> {
  await requireGlobalAdmin(mesh);
  const node = nodeOf(mesh, instance);
  const settings = parseArgument(settingsSchema, given, "The settings");
  const fault = settingsFault(settings);
  if (fault) throw new HeddleError("InvalidArgument", fault);
  if (settings.person !== undefined) await requirePerson(mesh, settings.person);
  const first = { instance, connection, seal: sealOf(connection, settings), number: 1 };
  const { path: next } = await mesh.jobs.enqueue(placedPass, first, placeOf(first));
  const { node: before, created } = await node.createIfAbsent({ settings, connection, next });
  if (created) return;
  await node.update((draft) => void Object.assign(draft, { settings, connection, next }));
  await mesh.jobs.at(before.content.next).cancel();
}

export async function disconnectInstance(mesh: Mesh, instance: string): Promise<void> {
  await connected(mesh, instance);
  const { content } = await nodeOf(mesh, instance).update((draft) => {
    draft.connection = null;
  });
  await mesh.jobs.at(content.next).cancel();
}

/** Runs the next pass now, and waits for its report. */
export async function diagnoseNow(mesh: Mesh, instance: string): Promise<Report> {
  const pass = mesh.jobs.at((await connected(mesh, instance)).next);
  await pass.signal("now");
  const report = await pass.result();
  if (report) return reportSchema.parse(report);
  throw new HeddleError(
    "Conflict",
    `${instance} was reconnected or disconnected before the pass ran. Check heddle diagnosis list, and try again.`,
  );
}
