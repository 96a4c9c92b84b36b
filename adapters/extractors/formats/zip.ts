import { isUtf8 } from "node:buffer";
import { ERR_ENCRYPTED, ERR_INVALID_PASSWORD, Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from "@zip.js/zip.js";
import { messageOf } from "../../../domain/errors.ts";
import type { Attachment } from "../../../services/ports/extractor.ts";
import { reportProgress } from "../pool/serve.ts";
import { type Content, enforce, locked, type Source } from "../reader.ts";

/** What macOS and Windows put in an archive unasked. */
const litter = /(?:^|\/)(?:__MACOSX\/|\.DS_Store$|Thumbs\.db$)/;

export async function unpack(source: Source): Promise<readonly Attachment[]> {
  const archive = new ZipReader(new Uint8ArrayReader(new Uint8Array(source.bytes)), {
    useWebWorkers: false,
    checkSignature: true,
    password: source.password,
  });
  const files = [];
  let expandedBytes = 0;
  for await (const entry of archive.getEntriesGenerator()) {
    if (entry.directory || litter.test(entry.filename)) continue;
    files.push(entry);
    // zip.js stops at an entry that outgrows the size that it declares.
    expandedBytes += entry.uncompressedSize;
    enforce("archiveEntries", files.length);
    enforce("expandedBytes", expandedBytes);
  }

  const attachments: Attachment[] = [];
  for (const entry of files) {
    const bytes = await entry.getData(new Uint8ArrayWriter()).catch((error) => {
      throw [ERR_ENCRYPTED, ERR_INVALID_PASSWORD].includes(messageOf(error)) ? locked(source) : error;
    });
    // macOS writes names in UTF-8 without saying so.
    const name = isUtf8(entry.rawFilename) ? Buffer.from(entry.rawFilename).toString() : entry.filename;
    attachments.push({ name, bytes });
    reportProgress();
  }
  return attachments;
}

export const read = async (source: Source): Promise<Content> => ({ body: "", attachments: await unpack(source) });
