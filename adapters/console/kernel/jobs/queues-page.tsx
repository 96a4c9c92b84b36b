import type { JobStatus } from "../../../../domain/kernel/job/job.ts";
import { idOf, partitionOf } from "../../../../domain/kernel/path.ts";
import type { ListedQueue } from "../../../../projections/kernel/jobs.ts";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Action } from "../../ui/forms.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Status } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { inWords } from "../../words.ts";
import { JobsAndQueues } from "./jobs-page.tsx";

const jobsHref = (path: string, status?: JobStatus) =>
  hrefOf("jobs", { partition: partitionOf(path), queue: idOf(path), status });

const countOf =
  (status: JobStatus) =>
  ({ path, jobs }: ListedQueue) =>
    jobs[status] ? <a href={jobsHref(path, status)}>{jobs[status]}</a> : <span class="quiet">0</span>;

function Switch({ queue: { path, paused } }: Readonly<{ queue: ListedQueue }>) {
  const queue = { name: idOf(path), partition: partitionOf(path) };
  const act = () => (paused ? mesh.queues.resume(queue) : mesh.queues.pause(queue));
  return <Action label={paused ? "Resume" : "Pause"} subject={`${queue.name} in ${queue.partition}`} act={act} />;
}

export function QueuesPage() {
  const { after } = useRoute().params;
  const queues = useAnswer(() => mesh.queues.list({ after, limit: PAGE_ITEMS }), [after], ["Queue", "Job"]);
  return (
    <JobsAndQueues>
      <Paged answer={queues} empty={<Empty title="No queues yet">A queue is created with its first job.</Empty>}>
        {(items) => (
          <Table
            label="Queues"
            rows={items}
            keyOf={({ path }) => path}
            columns={{
              Queue: ({ path }) => <a href={jobsHref(path)}>{`${partitionOf(path)} / ${idOf(path)}`}</a>,
              State: ({ paused }) => <Status is={paused ? "paused" : "active"} />,
              Tier: ({ tier }) => inWords(tier),
              Queued: countOf("queued"),
              Running: countOf("running"),
              Parked: countOf("parked"),
              Failed: countOf("failed"),
              Actions: (queue) => <Switch queue={queue} />,
            }}
          />
        )}
      </Paged>
    </JobsAndQueues>
  );
}
