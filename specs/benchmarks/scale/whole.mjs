// Measures the operations that must read all the data.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openMesh } from "heddle";
import { atLeast, heddle, linear, msOf, withHost } from "./figures.mjs";

const EVENTS_PER_SECOND_MIN = 20_000;

export async function replay(store) {
  const figures = await withHost(store, async (mesh) => {
    let verified;
    const verifyMs = await msOf(async () => (verified = await mesh.audit.verify()));
    if (!verified.ok) throw new Error(verified.problems.join("\n"));
    const rebuildMs = await msOf(() => mesh.rebuild());
    return [
      ["events", verified.events, atLeast(1_000_000)],
      ["parts", store.parts, atLeast(100_000)],
      ["audit verify, ms", verifyMs, linear],
      ["  events a second", (1_000 * verified.events) / verifyMs, atLeast(EVENTS_PER_SECOND_MIN)],
      ["rebuild, ms", rebuildMs, linear],
      ["  events a second", (1_000 * verified.events) / rebuildMs, atLeast(EVENTS_PER_SECOND_MIN)],
      ["the events of an actor who has none, ms", await msOf(() => mesh.audit.byActor("nobody")), linear],
      ["ingest with nothing changed, ms", await msOf(() => mesh.ingest(join(store.folder, "letters"))), linear],
    ];
  });
  return [...figures, ["heddle documents, ms", await msOf(() => heddle(store, "documents")), linear]];
}

export async function transfer(store) {
  const [file, data] = [join(store.folder, "export.jsonl"), join(store.folder, "imported")];
  const clear = () => [file, data].map((path) => rmSync(path, { recursive: true, force: true }));
  clear();
  const exportMs = await withHost(store, (mesh) => msOf(() => mesh.exportLog(file)));
  const mesh = await openMesh({ data, runJobs: false });
  const importMs = await msOf(() => mesh.importLog(file));
  await mesh.close();
  clear();
  return [
    ["audit export, ms", exportMs, linear],
    ["audit import, ms", importMs, linear],
  ];
}

export async function erase(store) {
  const data = join(store.folder, "copy");
  rmSync(data, { recursive: true, force: true });
  cpSync(store.data, data, { recursive: true, preserveTimestamps: true });
  const ms = await msOf(() => heddle({ data }, "erase", store.documents[0].node, "--yes"));
  rmSync(data, { recursive: true });
  return [["heddle erase, ms", ms, linear]];
}
