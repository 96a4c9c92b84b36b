import { randomUUID } from "node:crypto";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Kernel } from "../kernel.ts";
import type { EventLog, NewRecord } from "../ports/event-log.ts";
import { bareRecord, hashOf, readLog, streamOf } from "../streams/records.ts";
import { Appender } from "./appender.ts";
import type { Line, Placed } from "./archive.ts";
import { ContentRestorer } from "./content-restorer.ts";
import { Digest } from "./digest.ts";
import { latestCheckpoints, type Transfer } from "./export.ts";
import { type Archive, readArchive } from "./read-archive.ts";

const IMPORT_STREAM = streamOf("import", "state");
const IMPORT_BEGUN = "ImportBegun";

/** Returns the digest of the archive whose import was interrupted, if there is one. */
export async function unfinishedImport(log: Pick<EventLog, "readLast">): Promise<string | undefined> {
  const last = await log.readLast(IMPORT_STREAM);
  return last?.type === IMPORT_BEGUN ? JSON.parse(last.data).digest : undefined;
}

/** In a partly imported log, finished jobs look unfinished, so no jobs may run on it. */
export async function checkLogIsWhole(log: EventLog): Promise<void> {
  if (!(await unfinishedImport(log))) return;
  throw new HeddleError("Unavailable", "An import into this log has not finished. Run heddle audit import again.");
}

/** Also makes the host's access checks and queries wait for these events, as they do for its own writes. */
async function digestOf({ log, kinds, access, streams }: Kernel): Promise<Digest> {
  const digest = new Digest();
  for await (const records of readLog(log, kinds.prefixes)) {
    for (const record of records) digest.add(hashOf(record.stream, record.revision, record));
    await access.keepUpWith(records);
    const last = records.at(-1);
    if (last) streams.saw(last.position);
  }
  return digest;
}

const notEmpty = (why: string) =>
  new HeddleError("Conflict", `This log is not empty: ${why}. Import into a new data folder or namespace.`);

const checkpointsOf = ({ checkpoints = [], end }: Line): readonly Placed[] => [
  ...checkpoints,
  ...(end?.checkpoints ?? []),
];

/** Gives a record a new id. A repeated import may write a checkpoint twice, and ids must be unique. */
const withNewId = ({ type, data, metadata }: NewRecord): NewRecord => ({ id: randomUUID(), type, data, metadata });

/** Reads the whole file, and writes nothing. */
async function inspect({ kinds }: Kernel, archive: Archive, present: Digest, content: ContentRestorer) {
  const processes = new Set<string>();
  let digest = "";
  let beginsWithLog = present.events === 0;
  for await (const checked of readArchive(archive, kinds)) {
    const { line } = checked;
    content.plan(checked);
    for (const { stream } of checkpointsOf(line)) processes.add(stream);
    if (line.number === present.events) beginsWithLog = `${checked.digest}` === `${present}`;
    if (line.end) digest = line.end.digest;
  }
  return { digest, beginsWithLog, processes };
}

/** Copies an export into an empty log, or resumes an interrupted import. */
export async function importLog(host: Kernel, archive: Archive): Promise<Transfer> {
  if (host.dispatcher) {
    throw new HeddleError(
      "FolderInUse",
      "This host runs jobs, and would run them on a partly imported log. Stop it, or open the mesh with runJobs: false.",
    );
  }
  const { log, kinds } = host;
  const unfinished = await unfinishedImport(log);
  const present = await digestOf(host);
  if (present.events > 0 && !unfinished) throw notEmpty("it has events of its own");

  const appender = new Appender(log);
  const content = new ContentRestorer(log, appender);
  const { digest, beginsWithLog, processes } = await inspect(host, archive, present, content);
  if (present.events > 0 && unfinished !== digest) throw notEmpty("it holds part of another export");
  if (!beginsWithLog) throw notEmpty("it has been written to since the import was interrupted");

  await appender.addAtEnd(IMPORT_STREAM, bareRecord(IMPORT_BEGUN, { digest }));
  const restoreCheckpoints = async (records: Iterable<NewRecord & { stream: string }> = []) => {
    for (const record of records) await appender.addAtEnd(record.stream, withNewId(record));
  };
  for await (const checked of readArchive(archive, kinds)) {
    const { line } = checked;
    if (line.number > present.events) {
      await content.restore(checked);
      await restoreCheckpoints(line.checkpoints);
      await appender.add(line.stream, line.revision, line);
    }
    if (line.end) await restoreCheckpoints(line.end.checkpoints);
  }
  await content.erase();
  // A process that only this log knows was registered before the import. Its checkpoint moves to the end, so that it
  // does not react to the imported events.
  await restoreCheckpoints([...(await latestCheckpoints(log)).values()].filter(({ stream }) => !processes.has(stream)));
  await appender.flush();

  const imported = await digestOf(host);
  if (`${imported}` !== digest) throw notEmpty("something else wrote to it during the import");
  await appender.addAtEnd(IMPORT_STREAM, bareRecord("ImportFinished", {}));
  await appender.flush();
  return { events: imported.events, digest };
}
