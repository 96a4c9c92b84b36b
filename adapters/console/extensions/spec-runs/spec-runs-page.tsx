import type { Row } from "../../../../domain/extensions/spec-kit/scenario.ts";
import { remarkOn } from "../../../../domain/extensions/spec-kit/verdicts.ts";
import { ADMIN_PARTITION } from "../../../../domain/kernel/path.ts";
import { findNodes } from "../../nodes.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Status, Time } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { counted } from "../../words.ts";

type Run = Readonly<{ scenario: string; job: string; rows: readonly Row[] }>;

function RunCard({ run: { scenario, job, rows }, at, isOpen }: Readonly<{ run: Run; at: string; isOpen: boolean }>) {
  const passed = rows.filter(({ status }) => status === "passed").length;
  return (
    <Card title={scenario} aside={passed < rows.length && <Status is="failed" />}>
      <p class="quiet">
        <Time at={at} /> · <a href={hrefOf("job", { path: job })}>View the job</a>
      </p>
      <details open={isOpen}>
        <summary>{`${passed} of ${counted(rows.length, "step")} passed`}</summary>
        <Table
          label={`Steps of ${scenario}`}
          rows={rows}
          keyOf={({ step }) => step}
          columns={{
            Step: (row) => (
              <>
                <strong>{row.step}</strong> {row.title}
                <small class="verbatim">{remarkOn(row)}</small>
              </>
            ),
            Result: ({ status }) => <Status is={status} />,
          }}
        />
      </details>
    </Card>
  );
}

export function SpecRunsPage() {
  const { after } = useRoute().params;
  const query = `namespace:${ADMIN_PARTITION}/_SpecRun sort:createdAt-desc`;
  const runs = useAnswer(() => findNodes<Run>(query, after), [after], ["SpecRun"]);
  const empty = (
    <Empty title="No spec runs to show">
      A global admin starts one with <code>heddle spec run complex-flows</code>, and sees its rows arrive here.
    </Empty>
  );
  return (
    <Page title="Spec runs" lead="Scenarios that were run against a temporary host, newest first.">
      <Paged answer={runs} empty={empty}>
        {(items) =>
          items.map(({ path, content, createdAt }, index) => (
            <RunCard key={path} run={content} at={createdAt} isOpen={index === 0} />
          ))
        }
      </Paged>
    </Page>
  );
}
