import type { Section } from "../section.ts";
import { DocumentPage } from "./reading/document-page.tsx";
import { DocumentsPage } from "./reading/documents-page.tsx";
import { ReviewPage } from "./reading/review-page.tsx";
import { AttachPage } from "./storage/attach-page.tsx";
import { StoragePage } from "./storage/storage-page.tsx";
import { TaxonomyPage } from "./taxonomy/taxonomy-page.tsx";

export const sections: readonly Section[] = [
  { title: "Documents", order: 10, pages: { documents: DocumentsPage, document: DocumentPage, review: ReviewPage } },
  { title: "Storage", order: 30, pages: { storage: StoragePage, attach: AttachPage }, isForAdmins: true },
  { title: "Taxonomy", order: 60, pages: { taxonomy: TaxonomyPage } },
];
