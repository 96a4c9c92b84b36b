import { hasEnded, type Job } from "../../../../domain/kernel/job/job.ts";
import { remarkOn } from "../../../../domain/kernel/job/remarks.ts";
import { mesh } from "../../connection.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Action } from "../../ui/forms.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Facts, HistoryButton, Json, NodeLink, Status } from "../../ui/values.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";
import { useMay } from "../../use-may.ts";
import { NOTATION, shortened } from "../../words.ts";
import { JobLog } from "./job-log.tsx";
import { Timeline } from "./timeline.tsx";

type Props = Readonly<{ path: string; job: Job }>;

function Actions({ path, job }: Props) {
  const handle = mesh.jobs.at(path);
  const mayUpdate = useMay("Update", path);
  const isRetriable = job.status === "failed" || job.status === "cancelled";
  return (
    <>
      {mayUpdate && isRetriable && <Action isPrimary label="Retry" act={() => handle.retry()} />}
      {mayUpdate && !hasEnded(job) && (
        <Action
          label="Cancel"
          question="Cancel this job, and the jobs that it has started?"
          act={() => handle.cancel()}
        />
      )}
      {!job.isWithheld && <HistoryButton path={path} />}
    </>
  );
}

function Summary({ job }: Readonly<{ job: Job }>) {
  const { status, queue, attempt, retries, routing, parent, progress, input, result, isWithheld } = job;
  const remark = remarkOn(job, NOTATION);
  return (
    <Card
      title="Summary"
      aside={
        <span role="status">
          <Status is={status} />
        </span>
      }
    >
      {remark && <p class={status === "failed" ? "notice bad" : "notice wait"}>{remark}</p>}
      {status === "running" && progress?.total && (
        <progress aria-label="Progress" value={progress.done} max={progress.total} />
      )}
      <Facts
        facts={{
          Queue: queue,
          Attempt: !isWithheld && (retries > 0 ? `${attempt}, after retry ${retries}` : attempt),
          Instance: routing?.name,
          "Started by": parent && <NodeLink page="job" path={parent} />,
        }}
      />
      {Object.entries({ Input: input, Result: result }).map(
        ([title, value]) =>
          value !== undefined && (
            <details key={title}>
              <summary>{title}</summary>
              <Json value={value} />
            </details>
          ),
      )}
    </Card>
  );
}

export function JobPage() {
  const { path = "" } = useRoute().params;
  const answer = useAnswer(async () => mesh.jobs.at(path).get(), [path], { node: path });
  const known = valueIn(answer);
  return (
    <Page
      title={known?.jobType ?? "Job"}
      lead={shortened(path)}
      back={{ href: hrefOf("jobs"), label: "Jobs" }}
      actions={known && <Actions path={path} job={known} />}
    >
      <Loaded answer={answer}>
        {(job) => (
          <>
            <Summary job={job} />
            {!job.isWithheld && (
              <div class="columns even">
                <Timeline path={path} />
                <JobLog path={path} />
              </div>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
