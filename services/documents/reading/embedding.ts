import type { StoredWindow } from "../../../domain/documents/document/content.ts";
import type { Part } from "../../../domain/documents/document/parts.ts";
import type { EmbeddedWindow, Models } from "../ports/models.ts";

const endOf = ({ start, text }: Part): number => start + text.length;

/** A window that lies mostly outside a part belongs to the neighbouring part, which overlaps this one. */
function windowsOf(part: Part, all: readonly EmbeddedWindow[]): readonly EmbeddedWindow[] {
  const touching = all.filter(({ span: [start, end] }) => start < endOf(part) && end > part.start);
  const inside = touching.filter(
    ({ span: [start, end] }) => start + end >= 2 * part.start && start + end < 2 * endOf(part),
  );
  return inside.length > 0 ? inside : touching;
}

/**
 * Consecutive parts, each with its windows' vectors. Their text is embedded as one, so no overlap is read twice. The
 * vectors of a picture's caption count as those of the whole first part.
 */
export async function withWindows<Cut extends Part>(models: Models, parts: readonly Cut[], caption?: string) {
  const offset = parts[0]?.start ?? 0;
  const whole = parts.reduce((text, part) => text.slice(0, part.start - offset) + part.text, "");
  const [embedded = [], ofCaption = []] = await models.embed(caption ? [whole, caption] : [whole]);
  const windows = embedded.map(
    ({ span: [start, end], vector }): EmbeddedWindow => ({ span: [offset + start, offset + end], vector }),
  );
  const captioning = (part: Part) =>
    ofCaption.map(({ vector }): EmbeddedWindow => ({ span: [part.start, endOf(part)], vector }));
  return parts.map((part, index) => ({
    ...part,
    windows: [...windowsOf(part, windows), ...(index === 0 ? captioning(part) : [])].map(
      ({ span: [start, end], vector }): StoredWindow => {
        const bytes = Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
        return { span: [Math.max(start, part.start), Math.min(end, endOf(part))], vector: bytes.toString("base64") };
      },
    ),
  }));
}
