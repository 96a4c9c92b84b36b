import msgreader from "@kenjiuno/msgreader";
import type { Content, Files, Source } from "../reader.ts";
import { mailbox, messageText } from "./message.ts";
import { bodyOf, encodingOf } from "./outlook.ts";

function open(bytes: Buffer) {
  const parse = (ansiEncoding: string) => {
    const reader = new msgreader.default(new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
    reader.parserConfig = { ansiEncoding };
    const fields = reader.getFileData();
    if (fields.error) throw new Error(fields.error);
    return { reader, fields };
  };
  // The code page of a non-Unicode message is one of its own fields, so it is known only after a first pass.
  const western = parse("cp1252");
  const { messageCodepage, internetCodepage = 0 } = western.fields;
  const encoding = encodingOf(messageCodepage ?? ansiCodePageFor[internetCodepage] ?? internetCodepage);
  return encoding && encoding !== "cp1252" ? parse(encoding) : western;
}

/** The Windows code page that Outlook stores text in, for a message that travelled in another character set. */
const ansiCodePageFor: Readonly<Record<number, number>> = {
  20127: 1252,
  20866: 1251,
  28591: 1252,
  28592: 1250,
  28595: 1251,
  28605: 1252,
  50220: 932,
  50221: 932,
  51932: 932,
  65001: 1252,
};

export async function read({ bytes, gaps }: Source): Promise<Content> {
  const message = open(bytes);
  const { fields } = message;
  const recipients = (kind: "to" | "cc") =>
    fields.recipients
      ?.filter(({ recipType = "to" }) => recipType === kind)
      .map(({ name, smtpAddress, email }) => mailbox(name, internetAddress(smtpAddress, email)))
      .join(", ");
  const headers = {
    From: mailbox(fields.senderName, internetAddress(fields.senderSmtpAddress, fields.senderEmail)),
    To: recipients("to"),
    Cc: recipients("cc"),
    Date: fields.clientSubmitTime ?? fields.messageDeliveryTime,
    Subject: fields.subject,
  };
  const body = await gaps.attempt("the body", () => bodyOf(fields));
  return { body: messageText(headers, body ?? fields.body ?? ""), attachments: attachmentsOf(message) };
}

export const unpack = ({ bytes }: Source) => attachmentsOf(open(bytes));

/** Inside an Exchange organisation, an address is a directory path that tells a reader nothing. */
const internetAddress = (...candidates: (string | undefined)[]) => candidates.find((each) => each?.includes("@"));

const attachmentsOf = ({ reader, fields }: ReturnType<typeof open>): Files =>
  (fields.attachments ?? [])
    // A link to a file, or an embedded OLE object, has no bytes of its own.
    .filter((attachment) => attachment.dataId !== undefined || attachment.innerMsgContent)
    .map((attachment, index) => {
      const name = attachment.fileName || attachment.fileNameShort || `attachment-${index + 1}`;
      try {
        const { fileName, content } = reader.getAttachment(attachment);
        return { name: fileName || name, bytes: content };
      } catch {
        return { name, fault: "damaged" };
      }
    });
