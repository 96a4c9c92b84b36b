import junit, { type Builder } from "junit-report-builder";
import type { Row } from "../../../domain/extensions/spec-kit/scenario.ts";
import { remarkOn } from "../../../domain/extensions/spec-kit/verdicts.ts";
import { oneLine } from "../../kernel/public.ts";

export function asTable(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(({ step }) => step.length));
  const lines = rows.flatMap((row) => [
    `${row.step.padEnd(width)}  ${row.status.padEnd(7)}  ${row.title}`,
    ...(row.status === "passed" ? [] : [`${"".padEnd(width + 11)}${remarkOn(row)}`]),
  ]);
  const passed = rows.filter(({ status }) => status === "passed").length;
  return [...lines.map(oneLine), `${passed} of ${rows.length} steps passed.`].join("\n");
}

/** A blocked step is a failure too, since CI would count a skipped one as green. */
export function asJUnit(scenario: string, rows: readonly Row[]): string {
  // Its types declare a default export, where the module is the builder itself.
  const report = (junit as unknown as Builder).newBuilder();
  const suite = report.testSuite().name(scenario);
  for (const row of rows) {
    const testCase = suite.testCase().className(scenario).name(`${row.step} ${row.title}`);
    if (row.status !== "passed") testCase.failure(remarkOn(row), row.status);
  }
  return report.build();
}
