import type { Section } from "../section.ts";
import { SpecRunsPage } from "./spec-runs/spec-runs-page.tsx";

export const sections: readonly Section[] = [
  { title: "Spec runs", order: 80, pages: { "spec-runs": SpecRunsPage }, isForAdmins: true },
];
