// Extracts the error from a log entry in JSON, logfmt or plain text.

type Fields = Readonly<Record<string, unknown>>;

/** `stack` is where it was thrown, if the entry says. */
export type Fault = Readonly<{ message: string; stack: string }>;

/** Text beyond this length rarely distinguishes two errors, and would only take time to scan. */
const TEXT_LENGTH_MAX = 2_000;

const BAD_LEVEL = /^(err|eror|fatal|ftl|panic|crit|severe|alert|emerg|[56]0$)/i;
const WARNING_LEVEL = /^(warn|40$)/i;

const LEVELS = "error|err|fatal|panic|critical|crit|severe|alert|emerg|warning|warn|notice|info|debug|trace";
/** Includes PostgreSQL's follow-up lines (DETAIL, HINT and so on), which may quote anything and are not errors. */
const LEVEL_MARK = new RegExp(
  `\\b(${LEVELS.toUpperCase()}|INF|WRN|DBG|FTL|(?:LOG|DETAIL|HINT|STATEMENT|CONTEXT|QUERY)(?=:))\\b[\\]:]*` +
    `|\\[(?:\\w+:)?(${LEVELS})\\]|^(${LEVELS}|fatal error):`,
);
const KLOG_MARK = /^([IWEF])\d{4} [\d:.]+ +\d+ \S+\]/;
const THROWN = /^(?:Uncaught |Exception in thread "[^"]*" )?[\w$.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)/;

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;

const textIn = (fields: Fields, ...names: readonly string[]): string =>
  String(names.map((name) => fields[name]).find((value) => /^(string|number)$/.test(typeof value)) ?? "");

function fieldsOf(entry: string): Fields | undefined {
  if (entry.startsWith("{")) {
    try {
      return JSON.parse(entry);
    } catch {
      return undefined;
    }
  }
  if (!/^[\w.]+=/.test(entry)) return undefined;
  const pairs = entry.slice(0, TEXT_LENGTH_MAX).matchAll(/(?<=^| )([\w.]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g);
  return Object.fromEntries(
    Array.from(pairs, ([, name, quoted, bare]) => [name, quoted?.replaceAll('\\"', '"') ?? bare]),
  );
}

const firstLine = (text: string): string => text.slice(0, TEXT_LENGTH_MAX).split("\n", 1).join("");

function faultInFields(fields: Fields, givenLevel: string): Fault | undefined {
  const level =
    textIn(fields, "level", "lvl", "severity", "error_severity", "levelname", "log.level", "@l") || givenLevel;
  const message = textIn(fields, "msg", "message", "@mt", "@m", "event", "log");
  const thrown = fields.err ?? fields.error ?? fields.exception ?? fields.exc_info ?? fields["@x"];
  if (!level && !thrown) return faultInText(message, "");
  // A warning counts if it carries an error, as those of Heddle's background work do.
  if (!BAD_LEVEL.test(level) && !(thrown && WARNING_LEVEL.test(level))) return undefined;
  const error = isFields(thrown) ? thrown : { message: thrown, stack: thrown };
  const parts = [message, textIn(error, "type", "name"), textIn(error, "code"), textIn(error, "message")];
  return {
    message: [...new Set(parts.map(firstLine))].filter(Boolean).join(": "),
    stack: textIn(error, "stack") || textIn(fields, "stack"),
  };
}

function faultInText(text: string, givenLevel: string): Fault | undefined {
  const line = firstLine(text);
  // Frames and other continuations are indented.
  if (/^(\s|$)/.test(line)) return undefined;
  if (THROWN.test(line)) return { message: line, stack: text };
  const klog = KLOG_MARK.exec(line);
  // A klog message is quoted. Remove the quotes, or it would be masked as a value.
  if (klog)
    return /[EF]/.test(klog[1] ?? "")
      ? { message: line.slice(klog[0].length).replace(/^ "([^"]*)"/, "$1"), stack: "" }
      : undefined;
  const mark = LEVEL_MARK.exec(line);
  const level = mark ? (mark[1] ?? mark[2] ?? mark[3] ?? "") : givenLevel;
  // Drop the text before the level: the time, the process, the user and so on.
  return BAD_LEVEL.test(level)
    ? { message: line.slice(mark ? mark.index + mark[0].length : 0), stack: text }
    : undefined;
}

/** Returns undefined if the entry reports no error. `givenLevel` applies if the entry has no level of its own. */
export function faultIn(entry: string, givenLevel = ""): Fault | undefined {
  const plain = entry.replace(/\p{Cc}\[[\d;]*m/gu, "");
  const fields = fieldsOf(plain);
  return fields ? faultInFields(fields, givenLevel) : faultInText(plain, givenLevel);
}
