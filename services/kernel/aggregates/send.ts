import { hash } from "node:crypto";
import { parseAddress } from "../../../domain/kernel/aggregate/address.ts";
import { deciderOf, isRefusalNote, type Send } from "../../../domain/kernel/aggregate/decider.ts";
import type { StoredEvent } from "../../../domain/kernel/aggregate/events.ts";
import { type CommandKey, findSpent } from "../../../domain/kernel/aggregate/keys.ts";
import type { AggregateKind, AggregateState } from "../../../domain/kernel/aggregate/kind.ts";
import { CommandRefusedError } from "../../../domain/kernel/aggregate/refusal.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import { isObject } from "../../../domain/kernel/json.ts";
import type { Core } from "../core.ts";
import { asJson, copyOf } from "../jobs/failures.ts";
import type { StoredRecord } from "../ports/event-log.ts";
import { eventOf, readStream, streamOf } from "../streams/records.ts";

export type Target = Readonly<{ host: Core; origin: Origin; path: string; kind: AggregateKind }>;

export function targetAt(host: Core, origin: Origin, given: string): Target {
  const { path, name } = parseAddress(given);
  return { host, origin, path, kind: host.kinds.aggregateNamed(name) };
}

type Sending = Readonly<{ key?: string | undefined; ifRevision?: number | undefined }> &
  Partial<Pick<Send, "isFromProcess" | "isRefusalFinal">>;

const digest = (length: number, ...parts: readonly unknown[]): string => {
  const sorted = (_: string, value: unknown) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return hash("sha256", JSON.stringify(parts, sorted), "base64url").slice(0, length);
};

/** Keys are scoped to the caller. The fingerprint includes the unstored key, so it cannot confirm a guessed command. */
const keyOf = ({ actor }: Origin, command: unknown, { key, isFromProcess = false }: Sending): CommandKey | undefined =>
  key === undefined ? undefined : { id: digest(16, actor, isFromProcess, key), fingerprint: digest(8, key, command) };

/** Every command requires Read, because both its answer and a refusal reveal the state. */
async function rightsAt({ host: { access }, origin, path }: Target): Promise<Send["may"]> {
  const refused = (error: unknown) => (hasCode(error, "AccessDenied") ? false : Promise.reject(error));
  // Unlike `allows`, `require` creates a missing partition for a global admin.
  const Create = await access.require(origin, "Create", path).then(() => true, refused);
  await access.require(origin, "Read", path);
  return { Create, Update: await access.allows(origin, "Update", path) };
}

/** Returns the records of the earlier command with this key, if there is one. */
async function recordsUnder({ host, path, kind }: Target, state: AggregateState | null, key: CommandKey | undefined) {
  const spent = key && state && findSpent(state.keys, key);
  const records: StoredRecord[] = [];
  if (!spent || spent.fingerprint !== key.fingerprint) return records;
  for await (const record of readStream(host.log, streamOf(kind.category, path), spent.first)) {
    records.push(record);
    if (record.revision === spent.last) break;
  }
  return records;
}

function requireAccepted(events: readonly StoredEvent[]): void {
  const note = events.find(isRefusalNote);
  if (note) throw new CommandRefusedError(note.reason, note.message);
}

/**
 * Sends a command. If its key was used before, `events` are the earlier command's, and `repeated` is its last record.
 */
export async function send(target: Target, given: unknown, sending: Sending) {
  const { host, origin, path, kind } = target;
  const { ifRevision, isFromProcess = false, isRefusalFinal = false } = sending;
  const command = copyOf(asJson(given, "The command"));
  const key = keyOf(origin, command, sending);
  const may = await rightsAt(target);
  const order = { type: "Send", command, key, ifRevision, may, isFromProcess, isRefusalFinal } as const;
  const { head, events: added } = await host.streams.execute(deciderOf(kind), path, order, origin);
  const earlier = added.length === 0 ? await recordsUnder(target, head.state, key) : [];
  const events = [...added, ...earlier.map((record) => eventOf<StoredEvent>(record))];
  requireAccepted(events);
  return { state: head.state, events, repeated: earlier.at(-1) };
}

/** A resumed process must learn the outcome of its command, even if it has since lost the right to send it. */
export async function sendForProcess(target: Target, command: unknown, key: string, isRefusalFinal: boolean) {
  const sending = { key, isFromProcess: true, isRefusalFinal };
  await send(target, command, sending).catch(async (error) => {
    if (!hasCode(error, "AccessDenied")) throw error;
    const { state } = await target.host.streams.read(target.kind, target.path);
    const earlier = await recordsUnder(target, state, keyOf(target.origin, command, sending));
    if (earlier.length === 0 || earlier.some(isRefusalNote)) throw error;
  });
}
