import type { StoresHost } from "../host.ts";
import { delegationsOf, joined, pathBelow } from "./overlap.ts";
import { bindingNamed } from "./run.ts";
import type { IngestSummary } from "./summary.ts";

/** `way` is the relative path to the nested container. `isMissing` is true if that folder no longer exists. */
type NestedRun = Readonly<{ name: string; root: string; way: string; isMissing: boolean }>;

/**
 * The runs of the bindings nested directly in this one, which read the files that it skips. Each handles the bindings
 * nested in it.
 */
export async function nestedRuns(host: StoresHost, name: string, root: string): Promise<readonly NestedRun[]> {
  const { given } = await delegationsOf(host, { name, ...(await bindingNamed(host, name)) });
  const runs: NestedRun[] = [];
  for (const [index, { inner, way, folder }] of given.entries()) {
    if (given.slice(0, index).some((other) => pathBelow(other.folder, folder) !== undefined)) continue;
    const deeper = pathBelow(root, folder) === undefined ? pathBelow(folder, root) : "";
    if (deeper === undefined) continue;
    const isMissing = way !== "" && !(await host.storage.identify(inner.container));
    runs.push({ name: inner.name, root: way === "" ? folder : deeper, way, isMissing });
  }
  return runs;
}

export function missingSummary({ name }: NestedRun): IngestSummary {
  const reason = `This folder is attached as ${name}, and has gone. Its documents stay until you detach it.`;
  const problems = [{ path: "", status: "skipped", reason }] as const;
  return { files: 0, documents: 0, parsed: 0, duplicates: 0, unreadable: 1, problems };
}

export const withNested = (outer: IngestSummary, { way }: NestedRun, inner: IngestSummary): IngestSummary => ({
  files: outer.files + inner.files,
  documents: outer.documents + inner.documents,
  parsed: outer.parsed + inner.parsed,
  duplicates: outer.duplicates + inner.duplicates,
  unreadable: outer.unreadable + inner.unreadable,
  problems: [...outer.problems, ...inner.problems.map((one) => ({ ...one, path: joined(way, one.path) }))],
});
