import { isUtf8 } from "node:buffer";
import {
  ERR_UNSUPPORTED_COMPRESSION,
  ERR_UNSUPPORTED_ENCRYPTION,
  type FileEntry,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js";
import { messageOf } from "../../../../domain/kernel/errors.ts";
import type { Attachment } from "../../../../services/documents/ports/extractor.ts";
import { limits } from "../limits.ts";
import { reportProgress } from "../pool/serve.ts";
import { type Content, type Files, locked, type Source } from "../reader.ts";
import { type SetAside, unreadableFor } from "../stand-in.ts";
import { enforce } from "../unreadable.ts";

/** The files that macOS and Windows add to an archive by themselves. */
const systemFiles = /(?:^|\/)(?:__MACOSX\/|\.DS_Store$|Thumbs\.db$)/;

async function entriesOf({ bytes, password, gaps }: Source): Promise<FileEntry[]> {
  const archive = new ZipReader(new Uint8ArrayReader(new Uint8Array(bytes)), {
    useWebWorkers: false,
    checkSignature: true,
    // A name such as "../a" does no harm, since nothing is written to disk.
    filenameValidation: "tolerant",
    password,
  });
  const entries: FileEntry[] = [];
  await gaps.attempt("the rest of the archive", async () => {
    for await (const entry of archive.getEntriesGenerator()) {
      if (!entry.directory && !systemFiles.test(entry.filename)) entries.push(entry);
      if (entries.length > limits.archiveEntries) return;
    }
  });
  enforce("archiveEntries", entries.length);
  return entries;
}

/** zip.js stops at an entry that exceeds its declared size. An encrypted entry may be kept in its compressed form. */
const sizeOf = ({ uncompressedSize, compressedSize, encrypted }: FileEntry): number =>
  Math.max(uncompressedSize, encrypted ? compressedSize : 0);

/** The smallest entries, as many as the limit on expansion has room for. */
function thoseThatFit(entries: readonly FileEntry[]): ReadonlySet<FileEntry> {
  let room: number = limits.expandedBytes;
  const fitting = new Set<FileEntry>();
  for (const entry of entries.toSorted((a, b) => sizeOf(a) - sizeOf(b))) {
    room -= sizeOf(entry);
    if (room >= 0) fitting.add(entry);
  }
  return fitting;
}

/** A ZIP of one entry, still encrypted. Its bytes do not depend on the current time. */
async function packedAlone(entry: FileEntry): Promise<Uint8Array> {
  const packed = await entry.getData(new Uint8ArrayWriter(), { passThrough: true, checkSignature: false });
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, extendedTimestamp: false });
  await writer.add("entry", new Uint8ArrayReader(packed), { passThrough: true, entry });
  return writer.close();
}

async function unpackEntry(entry: FileEntry, name: string): Promise<Attachment | SetAside> {
  try {
    return { name, bytes: await entry.getData(new Uint8ArrayWriter()) };
  } catch (error) {
    if ([ERR_UNSUPPORTED_COMPRESSION, ERR_UNSUPPORTED_ENCRYPTION].includes(messageOf(error))) {
      return { name, fault: "method" };
    }
    // One wrong password in 256 passes the check of the legacy ZIP cipher, and then looks like damage.
    const packed = entry.encrypted && (await packedAlone(entry).catch(() => undefined));
    return packed ? { name, fault: "encrypted", packed } : { name, fault: "damaged" };
  }
}

export async function unpack(source: Source): Promise<Files> {
  const entries = await entriesOf(source);
  const fitting = thoseThatFit(entries);
  const files: (Attachment | SetAside)[] = [];
  for (const entry of entries) {
    // macOS writes names in UTF-8 without saying so.
    const name = isUtf8(entry.rawFilename) ? Buffer.from(entry.rawFilename).toString() : entry.filename;
    if (sizeOf(entry) > limits.fileBytes) files.push({ name, fault: "large" });
    else files.push(fitting.has(entry) ? await unpackEntry(entry, name) : { name, fault: "crowded" });
    reportProgress();
  }
  // If every entry is encrypted, ask for one password for the whole archive. Empty entries are seldom encrypted, so
  // they do not count.
  const filled = files.filter((file) => "fault" in file || file.bytes.length > 0);
  if (filled.length > 0 && filled.every((file) => "packed" in file)) throw locked(source);
  return files;
}

/** Decrypts the entry that a stand-in holds. */
export async function unlock(source: Source): Promise<Buffer> {
  const [file = { name: "", fault: "damaged" }] = await unpack(source);
  if ("fault" in file) throw unreadableFor(file.fault);
  return Buffer.from(file.bytes);
}

export const read = async (source: Source): Promise<Content> => ({ body: "", attachments: await unpack(source) });
