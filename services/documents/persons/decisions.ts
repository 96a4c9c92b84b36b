import { randomUUID } from "node:crypto";
import { decisionPath, type PersonDecision, personDecision } from "../../../domain/documents/persons/decision.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import { recordAskingForDocuments } from "../access/asking.ts";
import { type Caller, findPerson, type PersonDecisionView, reading } from "./persons.ts";

type Found = Awaited<ReturnType<typeof findPerson>>;

async function requireUpdate({ host, origin }: Caller, mentions: readonly Readonly<{ document: string }>[]) {
  for (const { document } of mentions) await host.access.require(origin, "Update", document);
}

async function decide(
  caller: Caller,
  kind: PersonDecision["kind"],
  ...found: [Found, ...Found[]]
): Promise<PersonDecisionView> {
  const { host, origin } = caller;
  const mentions = found.map(({ mention: { document, offset } }) => ({ document, offset }));
  await requireUpdate(caller, mentions);
  const id = randomUUID();
  const path = decisionPath(partitionOf(found[0].mention.document), id);
  const { head } = await host.streams.execute(personDecision, path, { kind, mentions }, origin);
  return { id, kind, by: origin.actor, at: head.created?.at ?? "", mentions: found.map(({ mention }) => mention.id) };
}

export async function mergePersons(caller: Caller, id: string, otherId: string): Promise<PersonDecisionView> {
  const [one, other] = await reading(
    caller,
    async (read) => [await findPerson(caller, read, id), await findPerson(caller, read, otherId)] as const,
  );
  if (partitionOf(one.mention.document) !== partitionOf(other.mention.document)) {
    throw new HeddleError("InvalidArgument", `${id} and ${otherId} are in different partitions.`);
  }
  if (one.mention.id === other.mention.id) throw new HeddleError("InvalidArgument", "Name two different mentions.");
  return decide(caller, "merge", one, other);
}

export async function splitPerson(caller: Caller, id: string): Promise<PersonDecisionView> {
  return decide(caller, "split", await reading(caller, (read) => findPerson(caller, read, id)));
}

export async function undoDecision(caller: Caller, id: string): Promise<void> {
  const { mentions = [] } = (await reading(caller, ({ queries }) => queries.decision(id))) ?? {};
  const partition = mentions[0] && partitionOf(mentions[0].document);
  await recordAskingForDocuments(caller, partition);
  if (!partition) throw new HeddleError("NodeNotFound", `No merge or split that you can read has the id ${id}.`);
  await requireUpdate(caller, mentions);
  await caller.host.streams.execute(personDecision, decisionPath(partition, id), null, caller.origin);
}
