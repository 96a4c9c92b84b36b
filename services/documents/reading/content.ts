import { type Contents, type ReadContent, typedContent } from "../../../domain/documents/document/content.ts";
import type { ContentRange } from "../../../domain/kernel/node/content.ts";
import type { EventLog } from "../../kernel/ports/event-log.ts";
import { storeContent, storedReader } from "../../kernel/streams/content.ts";

const RECORD_TYPES: Readonly<Record<keyof Contents, string>> = {
  text: "TextStored",
  references: "ReferencesStored",
  labels: "LabelsStored",
  remark: "RemarkStored",
  heads: "HeadsStored",
  picture: "PictureStored",
  parts: "PartsStored",
};

/** Like `storeContent`, for what documents keep there. */
export const writeContent = <Kind extends keyof Contents>(
  log: EventLog,
  document: string,
  kind: Kind,
  content: Contents[Kind],
): Promise<ContentRange> => storeContent(log, document, RECORD_TYPES[kind], content);

export const contentReader = (log: EventLog): ReadContent => typedContent(storedReader(log));
