import type { JobSummary } from "../../../../domain/kernel/job/job.ts";
import { mesh } from "../../connection.ts";
import { useRoute } from "../../route.ts";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Json, Time } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { timelineOf } from "./timeline-entries.ts";

async function readTimeline(path: string, after: string | undefined) {
  const { items, next } = await mesh.audit.history(path, { after });
  const first = items[0]?.revision;
  const before = first ? await mesh.audit.stateAt(path, { revision: first - 1 }) : null;
  return { items: timelineOf(items, before && (before.content as JobSummary)), next };
}

export function Timeline({ path }: Readonly<{ path: string }>) {
  const { after } = useRoute().params;
  const timeline = useAnswer(() => readTimeline(path, after), [path, after], { node: path });
  return (
    <Card title="Timeline">
      <Paged answer={timeline} empty={<p class="quiet">The events on this page only report progress.</p>}>
        {(entries) => (
          <ol class="timeline">
            {entries.map(({ revision, at, title, detail, result, tone }) => (
              <li key={revision} class={tone}>
                <p class="spread">
                  <span>{title}</span>
                  <Time
                    at={at}
                    isClock={entries[0]?.revision !== revision && entries[0]?.at.slice(0, 10) === at.slice(0, 10)}
                  />
                </p>
                {detail && <small class="verbatim">{detail}</small>}
                {result !== undefined && (
                  <details>
                    <summary>Value</summary>
                    <Json value={result} />
                  </details>
                )}
              </li>
            ))}
          </ol>
        )}
      </Paged>
    </Card>
  );
}
