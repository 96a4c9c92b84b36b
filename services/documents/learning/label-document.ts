import type { ExtractedContent } from "../../../domain/documents/document/content.ts";
import { document } from "../../../domain/documents/document/document.ts";
import type { Labels } from "../../../domain/documents/document/labels.ts";
import { type Document, isScanned, type Labelling } from "../../../domain/documents/document/state.ts";
import { extractFields } from "../../../domain/documents/fields/extract.ts";
import { INVOICE_DATA_NAME, type StatedFacts } from "../../../domain/documents/fields/field.ts";
import { describeRoles } from "../../../domain/documents/labelling/taxonomy.ts";
import { namespaceOf, partitionOf } from "../../../domain/kernel/path.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { LabellingHost } from "../host.ts";
import { writeContent } from "../reading/content.ts";
import type { VersionedRules } from "./field-rules.ts";
import { labellerOf, readHeads, taxonomyOf } from "./labeller.ts";

type Subject = Readonly<{ path: string; state: Document; content: ExtractedContent }>;

/** Version 0.1.0 stored a PDF's invoice data only as the text of an attachment. */
async function statedIn(host: LabellingHost, { path, state, content }: Subject): Promise<StatedFacts | undefined> {
  const child = content.children.find(({ name }) => INVOICE_DATA_NAME.test(name));
  if (content.stated || !child || state.text?.mediaType !== "application/pdf") return content.stated;
  const childPath = `${namespaceOf(path)}/${child.sha256}`;
  const range = (await host.streams.read(document, childPath)).state?.text?.content;
  const xml = range && (await host.readContent(childPath, "text", range));
  const extraction = xml && (await host.extractor.extract(new TextEncoder().encode(xml.text)));
  return extraction?.status === "extracted" ? extraction.stated : undefined;
}

/**
 * Labels a document with its partition's heads, finds its fields, and stores both for an event to commit. If only the
 * rules for fields have changed, no model runs.
 */
export async function labelDocument(
  host: LabellingHost,
  job: JobContext,
  subject: Subject,
  pack: string,
  rules: VersionedRules,
): Promise<Labelling> {
  const { path, state, content } = subject;
  const partition = partitionOf(path);
  const { learned, heads, taxonomy } = await labellerOf(host, partition, pack);
  async function label(): Promise<Labels> {
    const models = await host.models.inJob(
      job,
      partition,
      learned?.content && {
        id: `${learned.number}.${learned.content.hash.slice(0, 12)}`,
        read: () => readHeads(host, partition, learned),
        roles: async () => describeRoles((await taxonomyOf(host, partition, pack)).whole),
      },
    );
    return models.label(content.text, pack);
  }
  const current = state.labels?.pack === pack && state.labels.heads === heads ? state.labels.content : undefined;
  const labels = (current && (await host.readContent(path, "labels", current))) ?? (await label());
  const known = { organisations: labels.organisations, stated: await statedIn(host, subject) };
  const fields = extractFields({ ...content, isScanned: isScanned(state) }, rules, known);
  const stored = await writeContent(host.log, path, "labels", { ...labels, fields });
  return { content: stored, pack, heads, taxonomy, fields: rules.version };
}
