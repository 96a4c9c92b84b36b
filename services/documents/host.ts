import type { ReadContent } from "../../domain/documents/document/content.ts";
import type { Origin } from "../../domain/kernel/envelope.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { DocumentAccess } from "./access/document-access.ts";
import type { IngestionState } from "./ingestion/ingestion-state.ts";
import type { ModelRouter } from "./models/router.ts";
import type { Extractor } from "./ports/extractor.ts";
import type { Storage } from "./ports/storage.ts";
import type { Sketches } from "./reading/sketches.ts";

// The kernel with what the modules of this group provide. A function names the narrowest host that it can work with.

export type ModelsHost = Kernel & Readonly<{ models: ModelRouter }>;

export type StoresHost = Kernel & Readonly<{ storage: Storage }>;

export type ContentHost = Kernel & Readonly<{ documentAccess: DocumentAccess; readContent: ReadContent }>;

export type LabelsHost = ModelsHost & ContentHost;

export type LabellingHost = LabelsHost & Readonly<{ extractor: Extractor }>;

export type IngestionHost = LabellingHost & StoresHost & Readonly<{ ingestion: IngestionState }>;

export type ErasureHost = ContentHost & StoresHost;

export type SearchHost = ModelsHost & ContentHost & Readonly<{ sketches: Sketches; embedsLogs: boolean }>;

export type Caller<Host> = Readonly<{ host: Host; origin: Origin }>;
