import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Kinds } from "../../../domain/kernel/node/kinds.ts";
import { versionOf } from "../../../domain/kernel/upcast.ts";
import { type Committed, hashOfContent, rangeCommittedBy } from "../streams/content.ts";
import { eventOf } from "../streams/records.ts";
import { isIntact, type Line, lineSchema } from "./archive.ts";
import { Digest } from "./digest.ts";

/** A file that can be read from its start more than once. */
export type Archive = Readonly<{ name: string; lines(): AsyncIterable<string> }>;

export type CheckedLine = Readonly<{
  line: Line;
  range: Committed | undefined;
  /** The digest of the lines so far. */
  digest: Digest;
}>;

const NEWER = "a newer Heddle wrote it. Upgrade this installation";

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined; // The parser's message would quote the line, which may be personal.
  }
}

/** Returns the checked line, or a text that says what is wrong with it. */
function check(text: string, digest: Digest, kinds: Kinds): CheckedLine | string {
  const json = parse(text);
  if (json === undefined) return "it is not JSON in UTF-8, or has been cut short";
  const { data: line, error } = lineSchema.safeParse(json);
  if (error) return `it is not an exported event.\n${z.prettifyError(error)}`;
  const { stream, content, checkpoints = [], end } = line;
  if (line.number !== digest.events + 1)
    return `it holds event ${line.number}, but event ${digest.events + 1} was expected`;
  if (![line, ...checkpoints, ...(end?.checkpoints ?? [])].every(isIntact)) return "it does not match its hash";
  if (!kinds.ofStream(stream))
    return `it is an event of the kind "${stream.split("-")[0]}", which this host does not know. Load the module that wrote it with --module, or upgrade this installation`;
  if (JSON.parse(line.metadata).schemaVersion > versionOf(stream, line.type)) return NEWER;

  const range = rangeCommittedBy(kinds, stream, eventOf(line));
  const hasItsContent = range ? content === null || (content && hashOfContent(content) === range.hash) : !content;
  if (!hasItsContent) return "its content is not what its event commits";
  digest.add(line.hash);
  if (end && end.digest !== `${digest}`) return "its digest does not match the preceding lines";
  return { line, range, digest };
}

/** Yields each line after checking it. Throws at the first bad line, or at the end if the file is incomplete. */
export async function* readArchive({ name, lines }: Archive, kinds: Kinds): AsyncGenerator<CheckedLine> {
  const digest = new Digest();
  let lineNumber = 0;
  let hasEnded = false;
  for await (const raw of lines()) {
    lineNumber++;
    const text = raw.trim(); // A byte order mark counts as white space.
    if (text === "") continue;
    const checked: CheckedLine | string = hasEnded
      ? "it comes after the end of the export"
      : check(text, digest, kinds);
    if (typeof checked === "string") throw new HeddleError("Damaged", `Line ${lineNumber} of ${name}: ${checked}.`);
    hasEnded = checked.line.end !== undefined;
    yield checked;
  }
  if (hasEnded) return;
  const fault = digest.events === 0 ? "holds no events" : `has been cut short after line ${lineNumber}`;
  throw new HeddleError("Damaged", `${name} ${fault}. Export or copy it again.`);
}
