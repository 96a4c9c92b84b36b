import { hash } from "node:crypto";
import { document } from "../../../domain/documents/document/document.ts";
import { documentPart } from "../../../domain/documents/document/part-kind.ts";
import { type Part, parsePartPath, partPathOf, partsOfBatch } from "../../../domain/documents/document/parts.ts";
import type { Document } from "../../../domain/documents/document/state.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { jobLog } from "../../../domain/kernel/job/job-log.ts";
import { type MeshNode, meshNode } from "../../../domain/kernel/node/node.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import { readLogPart } from "../../../projections/documents/logs.ts";
import { authorshipOf, type Head } from "../../kernel/streams/head.ts";
import type { Caller, ContentHost } from "../host.ts";

/** One part of a document or of a job's log, with the indexes of its neighbours. */
export type PartView = Part &
  Readonly<{
    found: true;
    /** The path of the part's node. */
    path: string;
    /** The SHA-256 of the part's text in UTF-8. */
    sha256: string;
    /** Whether search can find the part yet. */
    indexed: boolean;
    total: number;
    previous: number | null;
    next: number | null;
  }>;

/** A part, or `found: false` with the number of parts if the index is out of range. */
export type PartAnswer = PartView | Readonly<{ found: false; index: number; total: number }>;

type Held = Readonly<{ total: number; part: Part | undefined; indexed: boolean }>;

/** A batch holds its parts' text, so one part of a long document costs no more than one of a short document. */
async function ofDocument(host: ContentHost, path: string, state: Document | null, index: number): Promise<Held> {
  const { text, parts: chunking, batches } = state ?? {};
  const total = chunking?.count ?? 0;
  if (!chunking || index < 0 || index >= total) return { total, part: undefined, indexed: false };
  const number = Math.floor(index / chunking.perBatch);
  const batch = batches?.[number];
  const whole = batch || !text ? undefined : await host.readContent(path, "text", text.content);
  const parts = batch
    ? await host.readContent(path, "parts", batch.content)
    : whole && partsOfBatch(whole, chunking, number);
  return { total, part: parts?.[index % chunking.perBatch], indexed: batch !== undefined };
}

async function ofLog(host: ContentHost, path: string, total: number, index: number): Promise<Held> {
  if (index < 0 || index >= total) return { total, part: undefined, indexed: false };
  return {
    total,
    part: await host.readModels.query((sql) => readLogPart(sql, path, index), "everyHost"),
    indexed: true,
  };
}

async function read(
  host: ContentHost,
  owner: string,
  index: number,
): Promise<Held & Readonly<{ head: Head<unknown> }>> {
  if (jobLog.owns(owner)) {
    const head = await host.streams.read(jobLog, owner);
    return { head, ...(await ofLog(host, owner, head.state?.parts ?? 0, index)) };
  }
  const head = await host.streams.read(document, owner);
  return { head, ...(await ofDocument(host, owner, head.state, index)) };
}

function answerOf(owner: string, index: number, { total, part, indexed }: Held): PartAnswer {
  if (!part) return { found: false, index, total };
  const { start, text, page, box } = part;
  const neighbours = { previous: index > 0 ? index - 1 : null, next: index + 1 < total ? index + 1 : null };
  const sha256 = hash("sha256", text, "hex");
  return {
    found: true,
    path: partPathOf(owner, index),
    index,
    start,
    text,
    sha256,
    page,
    box,
    indexed,
    total,
    ...neighbours,
  };
}

export async function readPart(
  { host, origin }: Caller<ContentHost>,
  node: string,
  index: number,
): Promise<PartAnswer> {
  const owner = parsePath(node);
  if (!partAt(partPathOf(owner, 0)))
    throw new HeddleError("InvalidArgument", `${owner} is not the node of a document or a log.`);
  const held = await read(host, owner, index);
  await host.documentAccess.requireContent(origin, owner);
  if (!held.head.state && document.owns(owner))
    throw new HeddleError("NodeNotFound", `There is no document at ${owner}.`);
  return answerOf(owner, index, held);
}

/** The document or log of which this path names a part, and that part's number. */
export const partAt = (path: string) => (documentPart.owns(path) ? parsePartPath(path) : undefined);

/** A part has no events of its own. It is served from what its owner has committed, under its owner's access. */
export async function partNode(
  { host, origin }: Caller<ContentHost>,
  owner: string,
  index: number,
): Promise<MeshNode | null> {
  const held = await read(host, owner, index);
  await host.documentAccess.requireContent(origin, owner);
  const answer = answerOf(owner, index, held);
  const { created, modified } = held.head;
  if (!answer.found || !created || !modified) return null;
  const { found, path, ...content } = answer;
  return meshNode(path, 0, { nodeType: "DocumentPart", content }, authorshipOf(created, modified));
}
