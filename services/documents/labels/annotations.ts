import { randomUUID } from "node:crypto";
import { type Annotation, annotationPathOf, type Remark } from "../../../domain/documents/annotation/annotation.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { partPathOf } from "../../../domain/documents/document/parts.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { type MeshNode, meshNode } from "../../../domain/kernel/node/node.ts";
import type { Caller, ContentHost } from "../host.ts";
import { writeContent } from "../reading/content.ts";

/** A note or a correction. `path` is its own node, and `part` is the node of the part that it annotates. */
export type AnnotationView = Remark & Readonly<{ path: string; part: string; by: string; at: string }>;

export const erased = (path: string) => new HeddleError("Conflict", `${path} has been erased.`);

export async function viewOf(host: ContentHost, owner: string, annotation: Annotation): Promise<AnnotationView> {
  const { part, by, at, content } = annotation;
  const remark = await host.readContent(owner, "remark", content);
  if (!remark) throw erased(owner);
  return { path: annotationPathOf(owner, annotation), part: partPathOf(owner, part), by, at, ...remark };
}

/** The caller has checked access. */
export async function annotate(
  { host, origin }: Caller<ContentHost>,
  owner: string,
  part: number,
  remark: Remark,
): Promise<AnnotationView> {
  const content = await writeContent(host.log, owner, "remark", remark);
  const corrects = "correction" in remark;
  const mark = corrects && remark.correction.about === "field" && ({ isOfField: true } as const);
  const command = { type: "Annotate", id: randomUUID(), part, corrects, ...mark, content } as const;
  const { state } = (await host.streams.execute(document, owner, command, origin)).head;
  const annotation = state?.annotations?.find(({ id }) => id === command.id);
  if (!annotation) throw erased(owner);
  return viewOf(host, owner, annotation);
}

/** An annotation is served from what its document has committed, under the document's access. */
export async function annotationNode(
  { host, origin }: Caller<ContentHost>,
  owner: string,
  path: string,
): Promise<MeshNode | null> {
  const { state } = await host.streams.read(document, owner);
  await host.documentAccess.requireContent(origin, owner);
  const annotation = state?.annotations?.find((one) => annotationPathOf(owner, one) === path);
  const content = annotation && (await host.readContent(owner, "remark", annotation.content));
  if (!content) return null;
  const { by, at } = annotation;
  return meshNode(
    path,
    0,
    { nodeType: "PartAnnotation", content },
    { createdBy: by, createdAt: at, modifiedBy: by, modifiedAt: at },
  );
}
