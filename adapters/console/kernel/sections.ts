import type { Section } from "../section.ts";
import { GrantsPage } from "./access/grants-page.tsx";
import { PartitionsPage } from "./access/partitions-page.tsx";
import { PeoplePage } from "./access/people-page.tsx";
import { TokensPage } from "./access/tokens-page.tsx";
import { HistoryPage } from "./history/history-page.tsx";
import { JobPage } from "./jobs/job-page.tsx";
import { JobsPage } from "./jobs/jobs-page.tsx";
import { QueuesPage } from "./jobs/queues-page.tsx";

export const sections: readonly Section[] = [
  { title: "Jobs", order: 40, pages: { jobs: JobsPage, job: JobPage, queues: QueuesPage } },
  { title: "History", order: 50, pages: { history: HistoryPage } },
  {
    title: "Access",
    order: 70,
    pages: { access: PartitionsPage, grants: GrantsPage, people: PeoplePage, tokens: TokensPage },
  },
];
