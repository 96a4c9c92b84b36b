import { AccessDeniedError } from "../access/permissions.ts";
import { type Circumstances, type Decider, type Decision, emit, nothing, refuse } from "../decider.ts";
import { HeddleError } from "../errors.ts";
import { isObject, storableText } from "../json.ts";
import { notAtRevision } from "../node/plain-node.ts";
import { supersedes } from "../node/work.ts";
import { atOnce } from "../trigger/immediate.ts";
import { parseAddress } from "./address.ts";
import type { AnyAggregate, CommandRefusal } from "./definition.ts";
import { parseMessage, running, type StoredEvent, toStored } from "./events.ts";
import { type CommandKey, findSpent, stampOf } from "./keys.ts";
import type { AggregateKind, AggregateState, WorkReported } from "./kind.ts";
import { CommandRefusedError } from "./refusal.ts";

export type Send = Readonly<{
  type: "Send";
  command: unknown;
  key?: CommandKey | undefined;
  ifRevision?: number | undefined;
  /** The caller's rights. The first event requires Create, and every later event Update. */
  may: Readonly<Record<"Create" | "Update", boolean>>;
  isFromProcess: boolean;
  /**
   * Stores a refusal under the key. A process that acts on refusals needs this, because a host that has lost the job's
   * lease without noticing could otherwise still get the same command accepted.
   */
  isRefusalFinal: boolean;
}>;

export type RefusalNote = Readonly<{ type: "CommandRefused"; command: string; reason: string; message: string }>;

export const isRefusalNote = (event: StoredEvent): event is RefusalNote => event.type === "CommandRefused";

const isRefusal = (decided: unknown): decided is CommandRefusal =>
  isObject(decided) && typeof decided.refused === "string";

function eventsFor(aggregate: AnyAggregate, state: unknown, send: Send, circumstances: Circumstances) {
  const { name, declaration } = aggregate;
  const { path, actor, nowMs } = circumstances;
  const command = parseMessage(declaration.commands, send.command, `The command for ${path}`, "ValidationFailed");
  if (!send.isFromProcess && declaration.internal?.includes(command.type)) {
    throw new HeddleError("AccessDenied", `Only a process may send ${command.type} to ${path}.`);
  }
  const { scope, id } = parseAddress(path);
  const context = { scope, id, actor, now: new Date(nowMs).toISOString() };
  const what = `The decide of ${name}, given ${command.type},`;
  const decided = running(what, () => atOnce(declaration.decide(state as never, command as never, context), "decide"));
  if (Array.isArray(decided)) return decided.map((event) => toStored(aggregate, event));
  if (!isRefusal(decided))
    throw new HeddleError("Internal", `${what} returned neither a list of events nor a refusal.`);
  const [reason, message] = [storableText(decided.refused), storableText(`${decided.message}`)];
  if (!send.isRefusalFinal) throw new CommandRefusedError(reason, message);
  const note: RefusalNote = { type: "CommandRefused", command: command.type, reason, message };
  return [note];
}

function decideSend(kind: AggregateKind, before: AggregateState | null, send: Send, circumstances: Circumstances) {
  const { path, actor, revision } = circumstances;
  const { key, ifRevision = revision } = send;
  const { body = null, changedAt = -1, keys = [] } = before ?? {};
  const spent = key && findSpent(keys, key);
  if (spent) {
    if (spent.fingerprint === key.fingerprint) return nothing;
    return refuse(
      "KeyReused",
      `This idempotency key was used for another command to ${path}. Use a new key for each command.`,
    );
  }
  const right = body ? "Update" : "Create";
  if (!send.may[right]) throw new AccessDeniedError(actor, right, path);
  const state = kind.stateOf(body);
  // Heddle's notes do not change the state, so a revision from before them still counts as current.
  if (ifRevision < changedAt || ifRevision > revision) return notAtRevision(path, revision, ifRevision);
  const events: readonly StoredEvent[] = eventsFor(kind.definition(), state, send, circumstances);
  // An event that `evolve` cannot apply would leave the aggregate unreadable, so it is never stored.
  kind.stateOf(events.reduce(kind.evolveListed, body));
  const last = events.at(-1);
  return {
    events: key && last ? [...events.slice(0, -1), { ...last, $command: stampOf(key, events.length) }] : events,
  };
}

export const deciderOf = (kind: AggregateKind): Decider<AggregateState, Send | WorkReported, StoredEvent> => ({
  ...kind,
  decide(state, order, circumstances): Decision<StoredEvent> {
    if (order.type === "Send") return decideSend(kind, state, order, circumstances);
    return state?.body && supersedes(order.work, state.body.work?.[order.watcher]) ? emit(order) : nothing;
  },
});
