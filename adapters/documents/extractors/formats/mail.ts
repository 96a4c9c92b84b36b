import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { type AddressObject, type EmailAddress, MailParser } from "mailparser";
import type { Attachment } from "../../../../services/documents/ports/extractor.ts";
import type { Gaps } from "../gaps.ts";
import { wrapperTypeOf } from "../identify.ts";
import { limits } from "../limits.ts";
import { type Content, type Files, load, paragraphs, type Source } from "../reader.ts";
import { unreadable } from "../unreadable.ts";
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

type Parsed = Awaited<ReturnType<typeof parse>>;
type Opened = Readonly<{ body(): Promise<string>; attachments: Files; wrappers: readonly Attachment[] }>;

/** A signed message inside a signed message is as deep as mail programs go. */
const wrappersMax = 3;

const headerOf = ({ headerLines }: Parsed, key: string) =>
  headerLines.find((line) => line.key === key)?.line.slice(key.length + 1);

/** For an HTML-only mail, mailparser's own text is line-wrapped and has headings in capitals, so it is not used. */
const plainOf = (mail: Parsed): string =>
  /^\s*text\/html/i.test(headerOf(mail, "content-type") ?? "") ? "" : (mail.bodies.text ?? "");

/** A signed or Outlook mail may travel inside one attachment. Its body and files are then those of the mail itself. */
async function open(mail: Parsed, gaps: Gaps, depth = 0): Promise<Opened> {
  const inners = new Map<Attachment, Opened>();
  for (const file of depth < wrappersMax ? mail.attachments : []) {
    const inner = await unwrap(file, gaps, depth).catch((error) => void unreadable(error));
    if (inner) inners.set(file, inner);
  }
  async function body(): Promise<string> {
    const plain = plainOf(mail);
    const texts = [(await gaps.attempt("the body", () => fullerBody(plain, mail.bodies.html || undefined))) ?? plain];
    for (const inner of inners.values()) texts.push((await gaps.attempt("the body", inner.body)) ?? "");
    // Outlook sends the same words as plain text and in its attachment.
    const bare = texts.map((text) => text.replace(/\s/g, ""));
    return paragraphs(texts.filter((_, index) => index === 0 || !bare[0]?.includes(bare[index] ?? "")));
  }
  return {
    body,
    attachments: mail.attachments.flatMap((file) => inners.get(file)?.attachments ?? [file]),
    wrappers: [...inners].flatMap(([file, { wrappers }]) => [file, ...wrappers]),
  };
}

/** One that cannot be opened stays an attachment, which then reports why. */
async function unwrap({ bytes }: Attachment, gaps: Gaps, depth: number): Promise<Opened | undefined> {
  const type = wrapperTypeOf(bytes);
  if (type === "application/vnd.ms-tnef") {
    const { isWhole, body, attachments } = (await load(import("./tnef.ts"))).openTnef(bytes);
    return isWhole ? { body, attachments, wrappers: [] } : undefined;
  }
  if (!type) return undefined;
  const { signedContentOf, isMime } = await load(import("./cms.ts"));
  const content = signedContentOf(bytes);
  return isMime(content) ? open(await parse(content), gaps, depth + 1) : undefined;
}

export async function read({ bytes, gaps }: Source): Promise<Content> {
  const mail = await parse(bytes);
  const { headers } = mail;
  const shown = {
    From: addresses(headers.get("from")),
    To: addresses(headers.get("to")),
    Cc: addresses(headers.get("cc")),
    // The parsed date has lost its zone, and is today's if it is malformed.
    Date: headerOf(mail, "date"),
    Subject: headers.get("subject"),
  };
  const { body, attachments } = await open(mail, gaps);
  return { body: messageText(shown, await body()), attachments };
}

/** The wrappers are listed too, because data from 0.1.0 has them as documents, which may be read again or erased. */
export async function unpack({ bytes, gaps }: Source): Promise<Files> {
  const { attachments, wrappers } = await open(await parse(bytes), gaps);
  return [...attachments, ...wrappers];
}

/** An MHT file is a web page in the form of a mail. */
export async function textOfWebArchive(bytes: Buffer): Promise<string> {
  const { text = "", html } = (await parse(bytes)).bodies;
  return html ? fullerBody("", html) : text;
}

const members = (entry: EmailAddress): string[] =>
  entry.group?.flatMap(members) ?? [mailbox(entry.name, entry.address)];

const addresses = (field: AddressObject | AddressObject[] = []): string =>
  [field]
    .flat()
    .flatMap(({ value }) => value.flatMap(members))
    .join(", ");
