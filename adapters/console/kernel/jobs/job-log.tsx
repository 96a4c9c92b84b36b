import { logPathOf } from "../../../../domain/kernel/job/job-log.ts";
import { mesh } from "../../connection.ts";
import { useRoute } from "../../route.ts";
import { Card } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Time } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";

export function JobLog({ path }: Readonly<{ path: string }>) {
  const after = useRoute().params.log;
  const log = useAnswer(() => mesh.jobs.at(path).log({ after }), [path, after], { node: logPathOf(path) });
  return (
    <Card title="Log">
      <Paged answer={log} param="log" empty={<p class="quiet">This job has logged nothing.</p>}>
        {(lines) => (
          <ol class="log">
            {lines.map(({ at, level, text }, index) => (
              <li key={index} class={level}>
                <Time at={at} isClock />
                <span class="verbatim">{level === "info" ? text : `${level}: ${text}`}</span>
              </li>
            ))}
          </ol>
        )}
      </Paged>
    </Card>
  );
}
