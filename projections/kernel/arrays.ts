// Encodes columns as array parameters in PostgreSQL's binary format, which needs no parsing. A bulk insert is then a
// quarter cheaper than from JSON, and many times cheaper for vectors.

const HEADER_BYTES = 20;
const LENGTH_BYTES = 4;
const NULL_LENGTH = -1;

/** `write` writes an item at an offset, and returns the number of bytes written. */
function arrayOf<Item>(
  typeId: number,
  items: readonly (Item | null)[],
  bytesOf: (item: Item) => number,
  write: (item: Item, into: Buffer, at: number) => number,
): Uint8Array {
  const bytes = items.reduce((sum, item) => sum + LENGTH_BYTES + (item === null ? 0 : bytesOf(item)), HEADER_BYTES);
  const array = Buffer.alloc(bytes);
  const [dimensions, hasNulls, firstIndex] = [1, Number(items.includes(null)), 1];
  let at = 0;
  for (const field of [dimensions, hasNulls, typeId, items.length, firstIndex]) at = array.writeInt32BE(field, at);
  for (const item of items) {
    const length = item === null ? NULL_LENGTH : write(item, array, at + LENGTH_BYTES);
    at = array.writeInt32BE(length, at) + Math.max(0, length);
  }
  return array;
}

const writeText = (text: string, into: Buffer, at: number): number => into.write(text, at);

const numberArray = (typeId: number, write: "writeInt32BE" | "writeFloatBE") => (numbers: readonly number[]) =>
  arrayOf(
    typeId,
    numbers,
    () => 4,
    (number, into, at) => into[write](number, at) - at,
  );

/** For `$1::int[]`. */
export const intArray = numberArray(23, "writeInt32BE");

/** For `$1::real[]`. */
export const realArray = numberArray(700, "writeFloatBE");

/** For `$1::text[]`. PostgreSQL refuses NUL, and one such event must not stop a projection. */
export const textArray = (texts: readonly (string | null)[]) =>
  arrayOf(
    25,
    texts.map((text) => (text?.includes("\0") ? text.replaceAll("\0", "\ufffd") : text)),
    Buffer.byteLength,
    writeText,
  );

const JSONB_VERSION = 1;

/** For `$1::jsonb[]`. The texts must come from `json`. */
export const jsonbArray = (texts: readonly string[]) =>
  arrayOf(
    3802,
    texts,
    (text) => 1 + Buffer.byteLength(text),
    (text, into, at) => 1 + writeText(text, into, into.writeUInt8(JSONB_VERSION, at)),
  );

/** For `$1::bytea[]`. */
export const byteaArray = (items: readonly Uint8Array[]) =>
  arrayOf(
    17,
    items,
    ({ length }) => length,
    (bytes, into, at) => {
      into.set(bytes, at);
      return bytes.length;
    },
  );

/** An extension's type has no fixed id, so PostgreSQL takes the type from the cast. */
const TYPE_OF_CAST = 0;
/** Its number of dimensions, and two spare bytes. */
const VECTOR_HEADER_BYTES = 4;

/** For `$1::vector[]`. */
export const vectorArray = (vectors: readonly Float32Array[]) =>
  arrayOf(
    TYPE_OF_CAST,
    vectors,
    ({ byteLength }) => VECTOR_HEADER_BYTES + byteLength,
    ({ buffer, byteOffset, byteLength, length }, into, at) => {
      into.writeUInt16BE(length, at);
      const components = into.subarray(at + VECTOR_HEADER_BYTES, at + VECTOR_HEADER_BYTES + byteLength);
      components.set(new Uint8Array(buffer, byteOffset, byteLength));
      components.swap32();
      return VECTOR_HEADER_BYTES + byteLength;
    },
  );
