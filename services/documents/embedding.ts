import type { StoredWindow } from "../../domain/document/content.ts";
import type { Part } from "../../domain/document/parts.ts";
import type { Models } from "../ports/models.ts";

/** Each part, with the vectors of windows that cover it. */
export async function withWindows<Cut extends Part>(models: Models, parts: readonly Cut[]) {
  const embedded = await models.embed(parts.map(({ text }) => text));
  return parts.map((part, at) => ({
    ...part,
    windows: (embedded[at] ?? []).map(({ span: [start, end], vector }): StoredWindow => {
      const bytes = Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
      return { span: [part.start + start, part.start + end], vector: bytes.toString("base64") };
    }),
  }));
}
