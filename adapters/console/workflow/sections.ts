import type { Section } from "../section.ts";
import { InboxCount, InboxPage } from "./inbox/inbox-page.tsx";

export const sections: readonly Section[] = [
  { title: "Inbox", order: 20, pages: { inbox: InboxPage }, Badge: InboxCount },
];
