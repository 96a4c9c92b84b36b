import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { type AddressObject, type EmailAddress, MailParser } from "mailparser";
import type { Attachment } from "../../../../services/documents/ports/extractor.ts";
import { limits } from "../limits.ts";
import type { Content, Source } from "../reader.ts";
import { fullerBody, mailbox, messageText, withLineFeeds } from "./message.ts";

type MimeNode = { root: boolean; filename: string | false; disposition: string | false; charset: string | false };

// `ignoreEmbedded` keeps a forwarded message whole, as an attachment, even when it is marked inline.
const options = {
  skipTextToHtml: true,
  skipTextLinks: true,
  ignoreEmbedded: true,
  // With the default limits, one overlong header or a thousand parts would fail the whole mail.
  maxHeadSize: limits.fileBytes,
  maxChildNodes: limits.nestedFiles,
};

function createParser(defaultCharset: string): MailParser {
  const parser = new MailParser(options);
  // mailparser merges an inline text file into the body, and has no option to stop that. So named parts are marked as
  // attachments.
  const internals = parser as MailParser & { createNode(node: MimeNode): unknown };
  const createNode = internals.createNode.bind(parser);
  internals.createNode = (node) => {
    if (node.filename && !node.root) node.disposition = "attachment";
    node.charset ||= defaultCharset;
    return createNode(node);
  };
  return parser;
}

async function parse(bytes: Buffer) {
  const parser = createParser(isUtf8(bytes) ? "utf-8" : "windows-1252");
  // An editor may have put a byte-order mark or blank lines before the first header.
  parser.end(withLineFeeds(bytes).subarray(Math.max(bytes.toString("latin1", 0, 1024).search(/[\w-]/), 0)));
  const attachments: Attachment[] = [];
  let bodies: { text?: string; html?: string | false } = {};
  for await (const part of parser) {
    if (part.type === "text") bodies = part;
    else {
      const number = attachments.length + 1;
      const standIn = part.contentType === "message/rfc822" ? `message-${number}.eml` : `attachment-${number}`;
      attachments.push({ name: part.filename || standIn, bytes: await buffer(part.content) });
      part.release();
    }
  }
  return { headers: parser.headers || new Map(), headerLines: parser.headerLines || [], bodies, attachments };
}

export async function read({ bytes, gaps }: Source): Promise<Content> {
  const { headers, headerLines, bodies, attachments } = await parse(bytes);
  const asWritten = (key: string) => headerLines.find((line) => line.key === key)?.line.slice(key.length + 1);
  const shown = {
    From: addresses(headers.get("from")),
    To: addresses(headers.get("to")),
    Cc: addresses(headers.get("cc")),
    // The parsed date has lost its zone, and is today's if it is malformed.
    Date: asWritten("date"),
    Subject: headers.get("subject"),
  };
  // For an HTML-only mail, mailparser's own text is line-wrapped and has headings in capitals, so it is not used.
  const plain = /^\s*text\/html/i.test(asWritten("content-type") ?? "") ? "" : (bodies.text ?? "");
  const body = await gaps.attempt("the body", () => fullerBody(plain, bodies.html || undefined));
  return { body: messageText(shown, body ?? plain), attachments };
}

export const unpack = async ({ bytes }: Source) => (await parse(bytes)).attachments;

const members = (entry: EmailAddress): string[] =>
  entry.group?.flatMap(members) ?? [mailbox(entry.name, entry.address)];

const addresses = (field: AddressObject | AddressObject[] = []): string =>
  [field]
    .flat()
    .flatMap(({ value }) => value.flatMap(members))
    .join(", ");
