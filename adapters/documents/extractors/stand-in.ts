import { hash } from "node:crypto";
import type { Attachment } from "../../../services/documents/ports/extractor.ts";
import { limits, mebibytes, TOO_LARGE } from "./limits.ts";
import { DAMAGED, ENCRYPTED, Unreadable } from "./unreadable.ts";

// A file that cannot be unpacked from its parent is replaced by a stand-in: a few bytes that give the reason. It then
// becomes an ordinary document with a name, a place and rights, which can be reported, erased and opened with a
// password like any other.

const faults = {
  damaged: ["failed", DAMAGED],
  encrypted: ["needs-password", ENCRYPTED],
  method: ["unsupported", "The file is compressed or encrypted by a method that is not read."],
  large: ["failed", TOO_LARGE],
  crowded: ["failed", `With this file, its archive expands to more than ${mebibytes(limits.expandedBytes)}.`],
  nested: ["failed", "With all that is nested in it, the file is past the limit on files or on expanded size."],
} as const;

export type Fault = keyof typeof faults;

/** `packed` is a ZIP of the one encrypted entry, which a password may open later. */
export type SetAside = Readonly<{ name: string; fault: Fault; packed?: Uint8Array }>;

const OPENING = "Heddle could not unpack this file.\0";

export const standIn = ({ name, fault, packed }: SetAside, identity: string): Attachment => ({
  name,
  bytes: Buffer.concat([Buffer.from(`${OPENING}${fault} ${identity}\n`), packed ?? new Uint8Array()]),
});

/** Each stand-in includes its parent's hash and its index there, so that two of them are never the same document. */
export function withStandIns(holder: Uint8Array, files: readonly (Attachment | SetAside)[]): Attachment[] {
  const sha256 = files.some((file) => "fault" in file) && hash("sha256", holder);
  return files.map((file, place) => ("fault" in file ? standIn(file, `${sha256} ${place}`) : file));
}

export const unreadableFor = (fault: Fault): Unreadable => new Unreadable(faults[fault][0], faults[fault][1]);

export function asStandIn({
  bytes,
}: Readonly<{ bytes: Buffer }>): Readonly<{ fault: Fault; packed: Buffer }> | undefined {
  if (bytes.toString("latin1", 0, OPENING.length) !== OPENING) return undefined;
  const end = bytes.indexOf("\n");
  const [fault = ""] = bytes.toString("latin1", OPENING.length, end).split(" ");
  return Object.hasOwn(faults, fault) ? { fault: fault as Fault, packed: bytes.subarray(end + 1) } : undefined;
}
