// Outlook's "winmail.dat", as MS-OXTNEF defines it: a series of attributes, some of which hold lists of MAPI properties.
import iconv from "iconv-lite";
import type { Content, Files, Source } from "../reader.ts";
import { DAMAGED, Unreadable } from "../unreadable.ts";
import { messageText } from "./message.ts";
import { bodyOf, encodingOf } from "./outlook.ts";

const attributes = {
  subject: 0x8004,
  body: 0x800c,
  fileData: 0x800f,
  fileName: 0x8010,
  fileStart: 0x9002,
  messageProperties: 0x9003,
  fileProperties: 0x9005,
  codePage: 0x9007,
};
const properties = {
  subject: 0x0037,
  body: 0x1000,
  rtf: 0x1009,
  html: 0x1013,
  displayName: 0x3001,
  fileData: 0x3701,
  fileName: 0x3707,
  htmlCodePage: 0x3fde,
};
const types = { object: 0x0d, ansi: 0x1e, unicode: 0x1f, binary: 0x102 };
const MANY_VALUES = 0x1000;
const FIRST_NAMED_PROPERTY = 0x8000;
const GUID_BYTES = 16;
/** The size of a value by its type, where that is fixed and is not 4 bytes. */
const valueBytes: Readonly<Record<number, number>> = { 5: 8, 6: 8, 7: 8, 20: 8, 64: 8, 72: GUID_BYTES };

type Value = Readonly<{ type: number; bytes: Buffer }>;
/** The message, or one of its files. The numbers of its attributes and of its properties do not overlap. */
type Item = Map<number, Value>;

function cursorOn(bytes: Buffer) {
  let offset = 0;
  function take(length: number): Buffer {
    if (offset + length > bytes.length) throw new Unreadable("failed", DAMAGED);
    offset += length;
    return bytes.subarray(offset - length, offset);
  }
  return {
    take,
    left: () => bytes.length - offset,
    short: () => take(2).readUInt16LE(),
    long: () => take(4).readUInt32LE(),
    padded: (length: number) => take(Math.ceil(length / 4) * 4).subarray(0, length),
  };
}

function readProperties(bytes: Buffer, into: Item): void {
  const { take, short, long, padded } = cursorOn(bytes);
  for (let left = long(); left > 0; left--) {
    const [tag, id] = [short(), short()];
    const type = tag & ~MANY_VALUES;
    if (id >= FIRST_NAMED_PROPERTY) {
      take(GUID_BYTES);
      const [hasName, numberOrLength] = [long(), long()];
      if (hasName) padded(numberOrLength);
    }
    const hasLength = Object.values(types).includes(type);
    for (let count = hasLength || tag & MANY_VALUES ? long() : 1; count > 0; count--) {
      const value = padded(hasLength ? long() : (valueBytes[type] ?? 4));
      if (id < FIRST_NAMED_PROPERTY)
        into.set(id, { type, bytes: type === types.object ? value.subarray(GUID_BYTES) : value });
    }
  }
}

/** Keeps what comes before any damage. */
function itemsOf(bytes: Buffer): { message: Item; files: Item[]; isWhole: boolean } {
  const [message, files]: [Item, Item[]] = [new Map(), []];
  const { take, left, short, long } = cursorOn(bytes);
  try {
    take(6);
    // Some programs add a line end after the last attribute, which is shorter than any attribute.
    while (left() >= 11) {
      const [[level], id] = [take(1), short(), short()];
      const value = take(long());
      short(); // A checksum, which Outlook itself sometimes gets wrong.
      if (id === attributes.fileStart) files.push(new Map());
      const item = (level === 2 && files.at(-1)) || message;
      if (id === attributes.messageProperties || id === attributes.fileProperties) readProperties(value, item);
      else item.set(id, { type: types.ansi, bytes: value });
    }
    return { message, files, isWhole: true };
  } catch {
    return { message, files, isWhole: false };
  }
}

export function openTnef(bytes: Uint8Array) {
  const { message, files, isWhole } = itemsOf(Buffer.from(bytes));
  const ansi = encodingOf(message.get(attributes.codePage)?.bytes.readUInt32LE()) ?? "cp1252";
  function text(item: Item, ...ids: number[]): string | undefined {
    const decoded = ({ type, bytes }: Value) => iconv.decode(bytes, type === types.unicode ? "utf-16le" : ansi);
    return ids
      .flatMap((id) => item.get(id) ?? [])
      .map((value) => decoded(value).replaceAll("\0", ""))
      .find(Boolean);
  }
  const attachments: Files = files.flatMap((file, index): Files => {
    const name =
      text(file, properties.fileName, attributes.fileName, properties.displayName) ?? `attachment-${index + 1}`;
    const data = file.get(properties.fileData) ?? file.get(attributes.fileData);
    if (data) return [{ name, bytes: data.bytes }];
    // A link to a file has no bytes of its own.
    return isWhole ? [] : [{ name, fault: "damaged" }];
  });
  const html = message.get(properties.html);
  const body = () =>
    bodyOf({
      body: text(message, properties.body, attributes.body),
      ...(html?.type === types.binary ? { html: html.bytes } : { bodyHtml: text(message, properties.html) }),
      internetCodepage: message.get(properties.htmlCodePage)?.bytes.readUInt32LE(),
      compressedRtf: message.get(properties.rtf)?.bytes,
    });
  return { isWhole, attachments, body, subject: text(message, properties.subject, attributes.subject) };
}

export async function read({ bytes, gaps }: Source): Promise<Content> {
  const { isWhole, attachments, body, subject } = openTnef(bytes);
  if (!isWhole) gaps.add("the end of the message", new Unreadable("failed", DAMAGED));
  return { body: messageText({ Subject: subject }, (await gaps.attempt("the body", body)) ?? ""), attachments };
}

export const unpack = ({ bytes }: Source): Files => openTnef(bytes).attachments;
