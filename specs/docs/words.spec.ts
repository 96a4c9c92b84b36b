import { readFileSync } from "node:fs";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { sourceFiles } from "../support/sources.ts";

/** Words that Heddle once used in a sense of its own, each with the usual term. */
const USUAL_TERMS = [
  [/\bdoors?\b/, "socket"],
  [/\bknock(s|ed|ing)?\b/, "connect"],
  [/\brosters?\b/, "membership"],
  [/\bdut(y|ies)\b/, "leadership"],
  [/\bchores?\b/, "retry queue"],
  [/\bwish(es)?\b/, "pending edit"],
  [/\brous(e|es|ed|ing)\b/, "start"],
  [/\blifted\b/, "resolved"],
] as const;

/** Stored names cannot change, and some files hold the words of sample documents. */
const ALLOWED: Record<string, readonly string[]> = {
  "docs/internals.md": ["roster"],
  "services/kernel/cluster/membership.ts": ["roster", "duties"],
  "services/kernel/cluster/leadership.ts": ["duties"],
  "services/kernel/host.ts": ["duties"],
  "domain/documents/labelling/places.ts": ["wishes"],
  "specs/benchmarks/learning/documents.mjs": ["door"],
  "specs/documents/extraction/mail.spec.ts": ["door"],
};

/** Splits names such as `wasLifted` and `CHORES_MAX` into words. */
const asWords = (text: string) => text.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();

test("the docs, messages and code use the usual terms, and none of the retired words", () => {
  const files = [
    ...["README.md", "CHANGELOG.md"].map((path) => ({ path, text: readFileSync(packageFile(path), "utf8") })),
    ...sourceFiles("docs", "domain", "projections", "services", "adapters", "infra", "examples", "specs"),
  ].filter(({ path }) => !/^specs\/(fixtures\/|docs\/words\.spec\.ts)/.test(path));
  const found = files.flatMap(({ path, text }) =>
    asWords(text)
      .split("\n")
      .flatMap((line, index) =>
        USUAL_TERMS.flatMap(([pattern, term]) => {
          const [word] = line.match(pattern) ?? [];
          return word && !ALLOWED[path]?.includes(word) ? `${path}:${index + 1}: for "${word}", write "${term}"` : [];
        }),
      ),
  );
  expect(found).toEqual([]);
});
