// A file in the Cryptographic Message Syntax, as S/MIME and ".p7m" files use it. The signature is not verified.
import { type AsnType, Constructed, fromBER, ObjectIdentifier, OctetString } from "asn1js";
import { limits } from "../limits.ts";
import { DAMAGED, Unreadable } from "../unreadable.ts";

const SIGNED_DATA = "1.2.840.113549.1.7.2";
// Programs that sign as they send cut the content into pieces of as little as 1,000 bytes.
const options = { maxContentLength: limits.fileBytes, maxNodes: limits.fileBytes / 500, parseEmbedded: false };

const childOf = (node: AsnType | undefined, index: number): AsnType | undefined =>
  node instanceof Constructed ? node.valueBlock.value[index] : undefined;

export function signedContentOf(bytes: Uint8Array): Buffer {
  const { result, offset } = fromBER(new Uint8Array(bytes), options);
  const type = childOf(result, 0);
  if (offset < 0 || !(type instanceof ObjectIdentifier)) throw new Unreadable("failed", DAMAGED);
  if (type.getValue() !== SIGNED_DATA) {
    throw new Unreadable("unsupported", "The file is encrypted for its recipient's key. Save it decrypted.");
  }
  const signedData = childOf(childOf(result, 1), 0);
  const content = childOf(childOf(childOf(signedData, 2), 1), 0);
  if (!(content instanceof OctetString)) throw new Unreadable("no-text", "The file is only a signature.");
  return Buffer.from(content.getValue());
}

export const isMime = (content: Buffer): boolean =>
  /^(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)*?content-type:/i.test(content.toString("latin1", 0, 16_384));
