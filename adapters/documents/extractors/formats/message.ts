import { load, paragraphs } from "../reader.ts";

type Headers = Readonly<Partial<Record<"From" | "To" | "Cc" | "Date" | "Subject", string | undefined>>>;

/** Old Mac programs end lines with a carriage return alone, also those of a mail. */
export const withLineFeeds = (bytes: Buffer): Buffer =>
  bytes.subarray(0, -1).includes("\n") ? bytes : Buffer.from(bytes.toString("latin1").replaceAll("\r", "\n"), "latin1");

export const mailbox = (name: string | undefined, address: string | undefined): string =>
  name && address && name !== address ? `${name} <${address}>` : name || address || "";

/** The text of a mail in any format: a line for each header that it has, then its body. */
export function messageText(headers: Headers, body: string): string {
  const lines = Object.entries(headers).flatMap(([name, value]) =>
    value?.trim() ? [`${name}: ${value.replace(/\s+/g, " ").trim()}`] : [],
  );
  return paragraphs([lines.join("\n"), body]);
}

/** The plain body, unless it is missing or only says to open the HTML one. */
export async function fullerBody(plain: string, html: string | undefined): Promise<string> {
  if (!html || plain.trim().length > 200) return plain;
  const converted = (await load(import("./html.ts"))).htmlToText(html);
  return converted.length > 2 * plain.trim().length ? converted : plain;
}
