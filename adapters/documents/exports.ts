// What this group adds to "heddle".

export type { CorrectionRequest } from "../../domain/documents/annotation/requests.ts";
export type { Picture } from "../../domain/documents/document/picture.ts";
export type { FieldDefinition } from "../../domain/documents/fields/definition.ts";
export type { Field } from "../../domain/documents/fields/field.ts";
export type { DocumentFilters } from "../../domain/documents/search/filters.ts";
export type { FolderOptions } from "../../services/documents/ingestion/attach.ts";
export type { BindingStatus } from "../../services/documents/ingestion/binding-status.ts";
export type { IngestProgress } from "../../services/documents/ingestion/run-to-end.ts";
export type { IngestOptions } from "../../services/documents/ingestion/start-run.ts";
export type { IngestSummary } from "../../services/documents/ingestion/summary.ts";
export type { AnnotationView } from "../../services/documents/labels/annotations.ts";
export type { HeadsView } from "../../services/documents/labels/heads.ts";
export type { LabelsView } from "../../services/documents/labels/labels.ts";
export type { ReviewItem } from "../../services/documents/labels/review.ts";
export type {
  PersonDecisionView,
  PersonMention,
  PersonSummary,
  PersonView,
} from "../../services/documents/persons/persons.ts";
export type { DocumentView } from "../../services/documents/reading/documents.ts";
export type { PartAnswer, PartView } from "../../services/documents/reading/parts.ts";
export type { LogHit, PartHit, SearchHit } from "../../services/documents/reading/search.ts";
export type { FieldView, TaxonomyView, TermView } from "../../services/documents/taxonomy/taxonomy.ts";
export type { RemoteModels } from "./remote-models/settings.ts";
export type { Stores } from "./storage/store-settings.ts";
