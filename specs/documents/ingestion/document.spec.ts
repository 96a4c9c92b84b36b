import { document } from "../../../domain/documents/document/document.ts";
import { specOf } from "../../support/given.ts";

const given = specOf(document, `acme/_Ingest/inbox/${"a".repeat(64)}`);
const tools = { extractor: "1", pack: "generic", embeddingModel: "m" };
const source = { file: "a.pdf", stamp: "1" };
const linked = { type: "DocumentLinked", source } as const;
const claimed = [{ type: "DocumentClaimed", job: "first", run: 1 }, linked] as const;
const content = { from: 0, count: 1, bytes: 1, hash: "h" };
const extracted = {
  type: "DocumentExtracted",
  content,
  mediaType: "text/plain",
  method: "m",
  extractor: "1",
  children: 0,
} as const;
const unread = { type: "DocumentUnread", status: "unsupported", reason: "r", extractor: "1", epoch: 1 } as const;
const claimIn = (run: number, change = {}) =>
  ({ type: "Claim", claim: { job: "next", run }, source, tools, ...change }) as const;
const reclaimed = { type: "DocumentReclaimed", job: "next", run: 2 } as const;

test("a second claim in a run links its path, and leaves the first claim in place", () => {
  const copy = { file: "copy.pdf", stamp: "2" };
  expect(given(...claimed).when(claimIn(1, { source: copy }))).toEqual([{ type: "DocumentLinked", source: copy }]);
  expect(given(...claimed).when(claimIn(1))).toEqual([]);
});

test("an unread document is tried again only by another extractor, or if the fault was not the file's", () => {
  expect(given(...claimed, unread).when(claimIn(2))).toEqual([]);
  expect(given(...claimed, unread).when(claimIn(2, { tools: { ...tools, extractor: "2" } }))).toEqual([reclaimed]);
  expect(given(...claimed, { ...unread, extractor: undefined }).when(claimIn(2))).toEqual([reclaimed]);
});

test("only the claim's job may write, never under a lower epoch, and an extraction is recorded once", () => {
  const record = (job: string, epoch: number) =>
    ({ type: "Record", lease: { job, epoch }, progress: extracted }) as const;
  expect(given(...claimed).when(record("first", 1))).toEqual([{ ...extracted, epoch: 1 }]);
  expect(given(...claimed, reclaimed).when(record("first", 1))).toBe("StaleLease");
  expect(given(...claimed, { ...extracted, epoch: 2 }).when(record("first", 1))).toBe("StaleLease");
  expect(given(...claimed, { ...extracted, epoch: 2 }).when(record("first", 3))).toEqual([]);
});

test("an attachment that is erased before it is claimed is never read", () => {
  const erased = { type: "DocumentErased", approvedBy: ["ana"] } as const;
  expect(given().when({ type: "Erase", approvedBy: ["ana"] })).toEqual([erased]);
  expect(given(erased).when(claimIn(1))).toEqual([linked]);
});
