import type { ComponentChildren } from "preact";
import { JOB_STATUSES, type JobSummary } from "../../../../domain/kernel/job/job.ts";
import { remarkOn } from "../../../../domain/kernel/job/remarks.ts";
import { quote } from "../../../../domain/kernel/query/terms.ts";
import { findNodes } from "../../nodes.ts";
import { hrefOf, type Params, useRoute } from "../../route.ts";
import { Input, Select } from "../../ui/fields.tsx";
import { Filters } from "../../ui/forms.tsx";
import { Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { Status, Time } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { inWords, NOTATION, shortened } from "../../words.ts";

export const JobsAndQueues = ({ children }: Readonly<{ children: ComponentChildren }>) => (
  <Page title="Jobs and queues" lead="See which jobs are running, which are waiting, and why.">
    <Tabs label="Jobs and queues" pages={{ jobs: "Jobs", queues: "Queues" }} />
    {children}
  </Page>
);

const termsOf = ({ status, type, queue, partition }: Params): string =>
  Object.entries({ status, jobType: type, queue, namespace: partition && `${partition}/_Job` })
    .flatMap(([field, value]) => (value ? `${field}:${quote(value)}` : []))
    .join(" ");

export function JobsPage() {
  const { params } = useRoute();
  const terms = termsOf(params);
  const jobs = useAnswer(
    () => findNodes<JobSummary>(`nodeType:Job ${terms} sort:createdAt-desc`, params.after),
    [terms, params.after],
    ["Job"],
  );
  const empty = terms ? (
    <Empty title="No job matches" />
  ) : (
    <Empty title="No jobs yet">The jobs that you can read appear here, newest first.</Empty>
  );
  return (
    <JobsAndQueues>
      <Filters label="Jobs">
        <Select
          label="Status"
          name="status"
          none="Any"
          options={JOB_STATUSES}
          titleOf={inWords}
          defaultValue={params.status}
        />
        <Input label="Type" name="type" defaultValue={params.type ?? ""} />
        <Input label="Partition" name="partition" defaultValue={params.partition ?? ""} />
        <Input label="Queue" name="queue" defaultValue={params.queue ?? ""} />
        <button type="submit">Filter</button>
      </Filters>
      <Paged answer={jobs} empty={empty}>
        {(items) => (
          <Table
            label="Jobs"
            rows={items}
            keyOf={({ path }) => path}
            columns={{
              Job: ({ path, content }) => (
                <>
                  <a href={hrefOf("job", { path })}>{content.jobType}</a>
                  <small>{shortened(path)}</small>
                </>
              ),
              Status: ({ content }) => (
                <>
                  <Status is={content.status} />
                  <small class="clamped">{remarkOn(content, NOTATION)}</small>
                </>
              ),
              Queue: ({ content }) => content.queue,
              Enqueued: ({ createdAt }) => <Time at={createdAt} />,
            }}
          />
        )}
      </Paged>
    </JobsAndQueues>
  );
}
