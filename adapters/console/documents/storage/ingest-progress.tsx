import type { DocumentStatus } from "../../../../domain/documents/document/state.ts";
import { mesh } from "../../connection.ts";
import { useAnswer, valueIn } from "../../use-answer.ts";
import { counted, inWords } from "../../words.ts";

const UNDER_WAY: readonly string[] = ["claimed", "extracted", "labelled", "chunked"] satisfies DocumentStatus[];

const sumOf = (counts: readonly [string, number][]): number => counts.reduce((sum, [, count]) => sum + count, 0);

export function IngestProgress({ name, isUnderWay }: Readonly<{ name: string; isUnderWay: boolean }>) {
  const counts = Object.entries(valueIn(useAnswer(() => mesh.storage.counts(name), [name], ["StorageBinding"])) ?? {});
  const ended = counts.filter(([status]) => !UNDER_WAY.includes(status));
  const [done, found] = [sumOf(ended), sumOf(counts)];
  if (found === 0 && !isUnderWay) return null;
  return (
    <div class="progress">
      <progress aria-label={`Documents of ${name}`} max={Math.max(found, 1)} value={done} />
      <p>
        <span>{`${done.toLocaleString("en")} of ${counted(found, "document")}${isUnderWay ? " found so far" : ""}`}</span>
        <span class="quiet">
          {ended.map(([status, count]) => `${count} ${inWords(status).toLowerCase()}`).join(" · ")}
        </span>
      </p>
    </div>
  );
}
