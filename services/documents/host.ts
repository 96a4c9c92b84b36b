import type { ReadContent } from "../../domain/documents/document/content.ts";
import type { Origin } from "../../domain/kernel/envelope.ts";
import type { ApprovalsHost } from "../workflow/approvals/host.ts";
import type { DocumentAccess } from "./access/document-access.ts";
import type { Ingestion } from "./ingestion/ingestion.ts";
import type { Learning } from "./learning/learning.ts";
import type { ModelRouter } from "./models/router.ts";
import type { Extractor } from "./ports/extractor.ts";
import type { Storage } from "./ports/storage.ts";
import type { Sketches } from "./reading/sketches.ts";

export type DocumentsHost = ApprovalsHost &
  Readonly<{
    documentAccess: DocumentAccess;
    extractor: Extractor;
    storage: Storage;
    models: ModelRouter;
    ingestion: Ingestion;
    learning: Learning;
    sketches: Sketches;
    readContent: ReadContent;
    embedsLogs: boolean;
  }>;

export type Caller = Readonly<{ host: DocumentsHost; origin: Origin }>;
