import { type AddressObject, type EmailAddress, type ParsedMail, simpleParser } from "mailparser";
import type { Attachment } from "../../../services/ports/extractor.ts";
import type { Content, Source } from "../reader.ts";
import { fullerBody, mailbox, messageText } from "./message.ts";

// `ignoreEmbedded` keeps a forwarded message whole, as an attachment, even when it is marked inline.
const options = { skipTextToHtml: true, skipTextLinks: true, skipImageLinks: true, ignoreEmbedded: true };

function parse(bytes: Buffer): Promise<ParsedMail> {
  // An editor may have put a byte-order mark or blank lines before the first header.
  const start = bytes.toString("latin1", 0, 1024).search(/[\w-]/);
  return simpleParser(bytes.subarray(Math.max(start, 0)), options);
}

export async function read({ bytes }: Source): Promise<Content> {
  const mail = await parse(bytes);
  const header = (key: string) => mail.headerLines.find((line) => line.key === key)?.line.slice(key.length + 1);
  const headers = {
    From: addresses(mail.from),
    To: addresses(mail.to),
    Cc: addresses(mail.cc),
    // As written: the parsed date loses its zone, and is today's if it is malformed.
    Date: header("date"),
    Subject: mail.subject,
  };
  // For a mail in HTML alone, mailparser's own text is wrapped and has its headings in capitals.
  const plain = /^\s*text\/html/i.test(header("content-type") ?? "") ? "" : (mail.text ?? "");
  const body = messageText(headers, await fullerBody(plain, mail.html || undefined));
  return { body, attachments: attachmentsOf(mail) };
}

export const unpack = async ({ bytes }: Source) => attachmentsOf(await parse(bytes));

const attachmentsOf = (mail: ParsedMail): Attachment[] =>
  mail.attachments.map(({ filename, contentType, content }, index) => ({
    name: filename || (contentType === "message/rfc822" ? `message-${index + 1}.eml` : `attachment-${index + 1}`),
    bytes: content,
  }));

const members = (entry: EmailAddress): string[] =>
  entry.group?.flatMap(members) ?? [mailbox(entry.name, entry.address)];

const addresses = (field: AddressObject | AddressObject[] = []): string =>
  [field]
    .flat()
    .flatMap(({ value }) => value.flatMap(members))
    .join(", ");
