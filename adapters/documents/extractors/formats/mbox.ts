import type { Attachment } from "../../../../services/documents/ports/extractor.ts";
import { envelopeLine } from "../identify.ts";
import type { Content, Files, Source } from "../reader.ts";
import { enforce } from "../unreadable.ts";
import * as mail from "./mail.ts";
import { withLineFeeds } from "./message.ts";

/**
 * A message starts after a blank line, an envelope line with its date, and a header. Two of the three are enough, so
 * that a message which is cut short or garbled does not run into its neighbour.
 */
const boundary = new RegExp(
  [
    /^(?:\xef\xbb\xbf)?\s*[^\n]*\n/.source,
    /\n\r?\nFrom \S+ +\w{3} \w{3} [^\n]*\n(?=[\w-]+:)/.source,
    `\\n\\r?\\n${envelopeLine.source}`,
    `\\n${envelopeLine.source}(?=[\\w-]+:)`,
  ].join("|"),
);

function messagesOf(bytes: Buffer): Buffer[] {
  const messages = withLineFeeds(bytes).toString("latin1").split(boundary).slice(1);
  enforce("archiveEntries", messages.length);
  return messages.map((message) => Buffer.from(message, "latin1"));
}

const named = (messages: readonly Buffer[]): Attachment[] =>
  messages.map((bytes, index) => ({ name: `message-${index + 1}.eml`, bytes }));

// Many programs save a single mail with a mailbox's "From " line. Such a file is read as a mail, not as a mailbox.

export async function read(source: Source): Promise<Content> {
  const messages = messagesOf(source.bytes);
  const [bytes] = messages;
  return bytes && messages.length === 1 ? mail.read({ ...source, bytes }) : { body: "", attachments: named(messages) };
}

export async function unpack(source: Source): Promise<Files> {
  const messages = messagesOf(source.bytes);
  const [bytes] = messages;
  return bytes && messages.length === 1 ? mail.unpack({ ...source, bytes }) : named(messages);
}
