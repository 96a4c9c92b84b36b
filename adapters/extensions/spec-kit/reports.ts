import junit, { type Builder } from "junit-report-builder";
import type { Row } from "../../../domain/extensions/spec-kit/scenario.ts";
import { remarkOn } from "../../../domain/extensions/spec-kit/verdicts.ts";
import { oneLine } from "../../kernel/public.ts";

/** Formats a run's rows as a text table, with a summary line. */
export function asTable(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(({ step }) => step.length));
  const lines = rows.flatMap((row) => [
    `${row.step.padEnd(width)}  ${row.status.padEnd(7)}  ${row.title}`,
    ...(row.status === "passed" ? [] : [`${"".padEnd(width + 11)}${remarkOn(row)}`]),
  ]);
  const passed = rows.filter(({ status }) => status === "passed").length;
  return [...lines.map(oneLine), `${passed} of ${rows.length} steps passed.`].join("\n");
}

/** Formats a run's rows as JUnit XML. Blocked steps count as failures, because CI treats skipped tests as passing. */
export function asJUnit(scenario: string, rows: readonly Row[]): string {
  // The package's types declare a default export, but the module is the builder itself.
  const report = (junit as unknown as Builder).newBuilder();
  const suite = report.testSuite().name(scenario);
  for (const row of rows) {
    const testCase = suite.testCase().className(scenario).name(`${row.step} ${row.title}`);
    if (row.status !== "passed") testCase.failure(remarkOn(row), row.status);
  }
  return report.build();
}
