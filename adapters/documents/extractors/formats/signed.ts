import type { Content, Files, Source } from "../reader.ts";
import { isMime, signedContentOf } from "./cms.ts";
import * as mail from "./mail.ts";

/** The body of a signed mail is read as a mail. Any other content, such as a PDF, is the file's one attachment. */
export async function read(source: Source): Promise<Content> {
  const bytes = signedContentOf(source.bytes);
  if (isMime(bytes)) return mail.read({ ...source, bytes });
  return { body: "", attachments: [{ name: "signed-content", bytes }] };
}

export async function unpack(source: Source): Promise<Files> {
  const bytes = signedContentOf(source.bytes);
  if (isMime(bytes)) return mail.unpack({ ...source, bytes });
  return [{ name: "signed-content", bytes }];
}
