import fc from "fast-check";
import { faultIn } from "../../../domain/extensions/diagnosis/log-entry.ts";
import { joinAlike, templateOf } from "../../../domain/extensions/diagnosis/log-signatures.ts";

function signatureOf(entry: string) {
  const fault = faultIn(entry);
  return fault && templateOf(fault);
}

const joined = (templates: string[], known: string[] = []) =>
  joinAlike(
    templates.map((what) => ({ source: "logs", where: "shop", what, count: 1, lastSeenMs: 0 })),
    known,
  ).map(({ what }) => what);

test.each([
  [
    '2027-01-02 12:07:03.101 UTC [81] ana@shop FATAL:  password authentication failed for user "ana"',
    "password authentication failed for user *",
  ],
  ["Error: ENOENT: no such file or directory, open '/srv/ana.pdf'", "Error ENOENT no such file or directory open *"],
  ["TypeError: Invalid URL\n    at new URL (node:internal/url:806:29)", "TypeError Invalid URL (in:URL)"],
  ["2027-01-02 12:07:03,101 - billing - ERROR - Task failed for Ana Lima", "Task failed for *"],
  ['E0102 12:07:03.101 7 run.go:72] "command failed" err="no servers"', "command failed err *"],
  ["2027/01/02 12:07:03 [error] 7#7: *9 upstream timed out, client: 10.0.0.9", "* upstream timed out client *"],
  ["\u001b[90m12:07\u001b[0m \u001b[31mERR\u001b[0m Cannot start the provider", "Cannot start the provider"],
  ["panic: runtime error: index out of range [5] with length 3", "runtime error index out of range * with length *"],
  ['{"log":"ERROR Disk full\\n","stream":"stderr"}', "Disk full"],
  [
    '{"level":"warn","error":{"code":"Unavailable","message":"No answer"},"msg":"Could not save"}',
    "Could not save Unavailable No answer",
  ],
  ["ERROR sent Authorization: Basic opensesame", "sent *"],
  ["ERROR cannot reach postgres://ana:opensesame@db/shop", "cannot reach *"],
])("%j has the signature %j", (entry, signature) => {
  expect(signatureOf(entry)).toBe(signature);
});

test.each([
  "2027-01-02 12:07:03.101 UTC [81] STATEMENT:  select 'ERROR'",
  "INFO retried after ERROR 5",
  "    at parseError (file:///app/errors.js:3:9)",
  '10.0.0.9 - - "GET /error HTTP/1.1" 200 17',
  '{"level":30,"msg":"ERROR is only a word here"}',
  "level=warn msg=slow",
])("%j reports no fault", (entry) => {
  expect(signatureOf(entry)).toBeUndefined();
});

test("five lines that differ in one word are merged, but fewer lines or different error codes are not", () => {
  const unreachable = (names: string) => names.split(" ").map((name) => `cannot reach ${name}`);
  expect(joined(unreachable("a b c d e"))).toEqual(["cannot reach *"]);
  expect(joined(unreachable("redis kafka postgres"))).toHaveLength(3);
  expect(joined(unreachable("EPIPE ENOENT EACCES ETIMEDOUT ECONNRESET"))).toHaveLength(5);
  expect(joined(unreachable("a b c d e"), ["cannot reach a"])).toEqual(["cannot reach a"]);
});

test("every signature is one short line with no digits, addresses or markup", () => {
  const entries = fc.tuple(
    fc.constantFrom("ERROR ", "level=error msg="),
    fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.json()),
  );
  fc.assert(
    fc.property(entries, (parts) => /^[\p{L} *_.'’-]{1,2000}$/u.test(signatureOf(parts.join("")))),
    { seed: 1, numRuns: 500 },
  );
});
