import type { Change } from "../../../../domain/kernel/audit/changes.ts";
import type { ChangeEntry } from "../../../../services/kernel/audit/history.ts";
import { useRoute } from "../../route.ts";
import { Time } from "../../ui/values.tsx";
import { inWords } from "../../words.ts";

/** Keeps spaces in the JSON, so that a long value can wrap. */
const inOneLine = (value: unknown): string => JSON.stringify(value, null, 1).replace(/\n */g, " ");

const Diff = ({ changes }: Readonly<{ changes: readonly Change[] }>) => (
  <dl class="diff">
    {changes.map(({ at, before, after }) => (
      <div key={at}>
        <dt>{at.replace(/^\/(content\/)?/, "")}</dt>
        <dd>
          {before !== undefined && <del>{inOneLine(before)}</del>}
          {after !== undefined && <ins>{inOneLine(after)}</ins>}
        </dd>
      </div>
    ))}
  </dl>
);

export function EventEntry({ entry }: Readonly<{ entry: ChangeEntry }>) {
  const { params, hrefWith } = useRoute();
  const { revision, type, at, actor, onBehalfOf, changes } = entry;
  const isShown = params.revision === `${revision}`;
  return (
    <li class={isShown ? "good" : undefined}>
      <p class="spread">
        <strong>{inWords(type)}</strong>
        <a href={hrefWith({ revision: `${revision}` })} aria-current={isShown}>{`Revision ${revision}`}</a>
      </p>
      <small>
        {onBehalfOf && onBehalfOf !== actor ? `${actor}, for ${onBehalfOf}` : actor} · <Time at={at} />
      </small>
      {changes.length > 0 && <Diff changes={changes} />}
    </li>
  );
}
