import type { ComponentType } from "preact";
import { DocumentPage } from "./documents/reading/document-page.tsx";
import { DocumentsPage } from "./documents/reading/documents-page.tsx";
import { ReviewPage } from "./documents/reading/review-page.tsx";
import { AttachPage } from "./documents/storage/attach-page.tsx";
import { StoragePage } from "./documents/storage/storage-page.tsx";
import { TaxonomyPage } from "./documents/taxonomy/taxonomy-page.tsx";
import { SpecRunsPage } from "./extensions/spec-runs/spec-runs-page.tsx";
import { GrantsPage } from "./kernel/access/grants-page.tsx";
import { PartitionsPage } from "./kernel/access/partitions-page.tsx";
import { PeoplePage } from "./kernel/access/people-page.tsx";
import { TokensPage } from "./kernel/access/tokens-page.tsx";
import { HistoryPage } from "./kernel/history/history-page.tsx";
import { JobPage } from "./kernel/jobs/job-page.tsx";
import { JobsPage } from "./kernel/jobs/jobs-page.tsx";
import { QueuesPage } from "./kernel/jobs/queues-page.tsx";
import { InboxPage } from "./workflow/inbox/inbox-page.tsx";

/** `pages` are by their addresses. The navigation leads to the first. */
type Section = Readonly<{ title: string; pages: Readonly<Record<string, ComponentType>>; isForAdmins?: true }>;

export const HOME = "documents";

export const SECTIONS: readonly Section[] = [
  { title: "Documents", pages: { documents: DocumentsPage, document: DocumentPage, review: ReviewPage } },
  { title: "Inbox", pages: { inbox: InboxPage } },
  { title: "Storage", pages: { storage: StoragePage, attach: AttachPage }, isForAdmins: true },
  { title: "Jobs", pages: { jobs: JobsPage, job: JobPage, queues: QueuesPage } },
  { title: "History", pages: { history: HistoryPage } },
  { title: "Taxonomy", pages: { taxonomy: TaxonomyPage } },
  { title: "Access", pages: { access: PartitionsPage, grants: GrantsPage, people: PeoplePage, tokens: TokensPage } },
  { title: "Spec runs", pages: { "spec-runs": SpecRunsPage }, isForAdmins: true },
];
