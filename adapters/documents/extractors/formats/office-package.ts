import { posix } from "node:path";
import { unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { DAMAGED, enforce, Unreadable } from "../unreadable.ts";

export type OfficePackage = ReturnType<typeof openPackage>;
type Relationship = Readonly<{ id: string; kind: string; path: string }>;

/** The ZIP of XML parts that Office and OpenDocument files are. A part is inflated only when it is read. */
function openPackage(bytes: Uint8Array) {
  const sizes = new Map<string, number>();
  unzipSync(bytes, { filter: ({ name, originalSize }) => !sizes.set(name, originalSize) });

  const inflated = new Map<string, Uint8Array>();
  const part = (path: string) =>
    inflated.get(path) ??
    (sizes.has(path) ? unzipSync(bytes, { filter: ({ name }) => name === path })[path] : undefined);
  const xml = (path: string): string => new TextDecoder().decode(part(path));

  return {
    paths: [...sizes.keys()],
    expandedBytes: [...sizes.values()].reduce((sum, size) => sum + size, 0),
    part,
    xml,

    /** Throws if the part is missing or truncated. A lenient parser would silently return less text. */
    wholeXml(path: string): string {
      const content = part(path);
      if (!content || !isWholeXml(content)) throw new Unreadable("failed", DAMAGED);
      return new TextDecoder().decode(content);
    },

    /** Inflates many parts at once, since finding each one separately takes a pass over the ZIP's directory. */
    inflate(paths: RegExp): void {
      try {
        const parts = unzipSync(bytes, { filter: ({ name }) => paths.test(name) });
        for (const [path, content] of Object.entries(parts)) inflated.set(path, content);
      } catch {
        // The damaged part will fail again when it is read, without affecting the others.
      }
    },

    /** The relationships of a part, or of the package itself if the path is empty. */
    relationships(from: string): Relationship[] {
      const { dir, base } = posix.parse(from);
      const found: Relationship[] = [];
      forEachElement(xml(posix.join(dir, "_rels", `${base}.rels`)), (_, { Id, Type, Target }) => {
        if (!Id || !Type || !Target) return;
        found.push({ id: Id, kind: posix.basename(Type), path: posix.resolve("/", dir, Target).slice(1) });
      });
      return found;
    },
  };
}

export function openWithinLimits(bytes: Uint8Array): OfficePackage {
  const opened = openPackage(bytes);
  enforce("expandedBytes", opened.expandedBytes);
  if (opened.xml("META-INF/manifest.xml").includes("encryption-data")) {
    throw new Unreadable("needs-password", "Encrypted OpenDocument files are not read. Save it without a password.");
  }
  return opened;
}

/** Whether the root element is closed. */
export function isWholeXml(bytes: Uint8Array): boolean {
  const xml = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const [, root, isEmpty] = /<([\w:.-]+)[^>]*?(\/?)>/.exec(xml.toString("latin1", 0, 65_536)) ?? [];
  return Boolean(isEmpty) || xml.lastIndexOf(`</${root}`) >= 0;
}

export function forEachElement(xml: string, visit: (name: string, attributes: Record<string, string>) => void): void {
  new Parser({ onopentag: visit }, { xmlMode: true }).end(xml);
}

export const mainPathOf = (file: OfficePackage): string =>
  file.relationships("").find(({ kind }) => kind === "officeDocument")?.path ?? "";

const mainParts = [
  [/^word\/document\d*\.xml$/, "wordprocessingml.document"],
  [/^ppt\/presentation\.xml$/, "presentationml.presentation"],
  [/^xl\/workbook\.(?:xml|bin)$/, "spreadsheetml.sheet"],
] as const;

/**
 * Which kind of Office file a ZIP is, including templates and files with macros. Returns undefined for any other ZIP,
 * or a damaged one.
 */
export function mainPartOf(bytes: Uint8Array): string | undefined {
  try {
    const { paths } = openPackage(bytes);
    return mainParts.find(([pattern]) => paths.some((path) => pattern.test(path)))?.[1];
  } catch {
    return undefined;
  }
}
