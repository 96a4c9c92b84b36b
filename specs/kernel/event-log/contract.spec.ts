import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openEventStoreLog } from "../../../adapters/kernel/eventstoredb/eventstore-log.ts";
import { openSqliteLog } from "../../../adapters/kernel/sqlite/sqlite-log.ts";
import { APPEND_BYTES_MAX, NO_STREAM, sizeOf } from "../../../services/kernel/ports/event-log.ts";
import { MemoryLog, MemoryStore } from "../../doubles/memory-log.ts";
import { startEventStore } from "../../support/logs.ts";
import { code, follow, idsOf, record, records, runProgram, storedIds } from "./helpers.ts";

let folder;
let server;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "heddle-log-"));
  server = await startEventStore();
});
afterAll(async () => {
  await server.stop();
  await rm(folder, { recursive: true });
});

describe.each([
  { name: "SQLite", open: openSqliteLog, freshPlace: () => join(folder, `${randomUUID()}.db`) },
  {
    name: "EventStoreDB",
    open: openEventStoreLog,
    freshPlace: () => ({ url: server.url, namespace: server.freshNamespace() }),
  },
  { name: "in-memory", open: (store) => new MemoryLog(store), freshPlace: () => new MemoryStore() },
])("the $name log", ({ name, open, freshPlace }) => {
  let place;
  let log;
  beforeEach(async () => {
    place = freshPlace();
    log = await open(place);
  });
  afterEach(() => log.close());

  const CONFLICT = { conflict: true };

  describe("appending", () => {
    test("revisions count from 0, and the result is the position of the last record", async () => {
      const [a, b, c] = records(3);
      const first = await log.append("s", NO_STREAM, [a, b]);
      const second = await log.append("s", 1, [c]);
      expect(await log.read("s", 0, 10)).toEqual([
        { ...a, stream: "s", revision: 0, position: expect.any(BigInt) },
        { ...b, stream: "s", revision: 1, position: first.position },
        { ...c, stream: "s", revision: 2, position: second.position },
      ]);
    });

    test("expecting any revision but the last is a conflict, and writes nothing", async () => {
      const stored = records(2);
      await log.append("s", NO_STREAM, stored);
      for (const expected of [NO_STREAM, 0, 2, 7])
        expect(await log.append("s", expected, records(2))).toEqual(CONFLICT);
      expect(await log.append("missing", 0, records(1))).toEqual(CONFLICT);
      expect(await storedIds(log, "s")).toEqual(idsOf(stored));
      expect(await storedIds(log, "missing")).toEqual([]);
    });

    test("one of 50 simultaneous appends to a stream wins, and the conflicts affect no other append", async () => {
      const claims = records(50);
      const pairs = await Promise.all(
        claims.map((claim, index) =>
          Promise.all([log.append("claim", NO_STREAM, [claim]), log.append(`own-${index}`, NO_STREAM, records(1))]),
        ),
      );
      const winners = claims.filter((_, index) => !pairs[index][0].conflict);
      expect(winners).toHaveLength(1);
      expect(await storedIds(log, "claim")).toEqual(idsOf(winners));
      expect(pairs.filter(([, own]) => own.conflict)).toEqual([]);
    });

    test("resending an append, or its first records, succeeds as before and adds nothing", async () => {
      const [a, b, c, d] = records(4);
      const following = follow(log);
      await following.caughtUp();
      const original = await log.append("s", NO_STREAM, [a, b]);
      await log.append("s", 1, [c]);
      expect(await log.append("s", NO_STREAM, [a, b])).toEqual(original);
      const [{ position }] = await log.read("s", 0, 1);
      expect(await log.append("s", NO_STREAM, [a])).toEqual({ conflict: false, position });
      await log.append("s", 2, [d]);
      expect(idsOf(await following.reach(4))).toEqual(idsOf([a, b, c, d]));
    });

    test("a resend with different, extra or reordered records is a conflict", async () => {
      const [a, b, c] = records(3);
      await log.append("s", NO_STREAM, [a, b]);
      expect(await log.append("s", NO_STREAM, [a, c])).toEqual(CONFLICT);
      expect(await log.append("s", NO_STREAM, [a, b, c])).toEqual(CONFLICT);
      expect(await log.append("s", NO_STREAM, [b, a])).toEqual(CONFLICT);
      expect(await storedIds(log, "s")).toEqual(idsOf([a, b]));
    });

    test("only ids are compared, so two appends with the same id both succeed and the first data is kept", async () => {
      const claim = record({ owner: "first" });
      const first = await log.append("claim", NO_STREAM, [claim]);
      expect(await log.append("claim", NO_STREAM, [{ ...claim, data: '{"owner":"second"}' }])).toEqual(first);
      expect((await log.readLast("claim")).data).toBe(claim.data);
    });

    test("a used id can be stored again at the end of its stream, or in another stream", async () => {
      const a = record();
      await log.append("s", NO_STREAM, [a]);
      await log.append("s", 0, [a]);
      await log.append("t", NO_STREAM, [a]);
      expect([await storedIds(log, "s"), await storedIds(log, "t")]).toEqual([[a.id, a.id], [a.id]]);
    });

    test("an append of exactly the limit is stored, and one byte more is refused", async () => {
      const room = APPEND_BYTES_MAX - sizeOf(record({ text: "" }));
      const text = "é".repeat(1_000) + "x".repeat(room - 2_000);
      await expect(log.append("s", NO_STREAM, [record({ text: `${text}x` })])).rejects.toEqual(code("TooLarge"));
      const largest = record({ text });
      await log.append("s", NO_STREAM, [largest]);
      expect(await log.readLast("s")).toMatchObject({ id: largest.id, data: largest.data, revision: 0 });
    });

    test("an empty append and an invalid revision are refused", async () => {
      const refused = code("InvalidArgument");
      await expect(log.append("s", NO_STREAM, [])).rejects.toEqual(refused);
      for (const bad of [-2, 0.5, Number.NaN]) {
        await expect(log.append("s", bad, records(1))).rejects.toEqual(refused);
        await expect(log.read("s", bad, 1)).rejects.toEqual(refused);
        await expect(log.read("s", 0, bad)).rejects.toEqual(refused);
        await expect(log.truncate("s", bad)).rejects.toEqual(refused);
      }
    });

    test("1,000 appends at once all succeed, and are followed in the order of their positions", async () => {
      const following = follow(log);
      await following.caughtUp();
      const results = await Promise.all(records(1_000).map((one, index) => log.append(`s-${index}`, NO_STREAM, [one])));
      const positions = results.map(({ position }) => position).sort((a, b) => Number(a - b));
      expect(new Set(positions).size).toBe(1_000);
      expect((await following.reach(1_000)).map(({ position }) => String(position))).toEqual(positions.map(String));
    });
  });

  describe("reading", () => {
    test("data and metadata come back character for character", async () => {
      const text = JSON.stringify({
        z: "Grüße, 世界 🧵 \u0000 \u2028 \ud800",
        7: [1e21, 0.1, null],
        ["__proto__"]: { constructor: 1 },
      });
      const written = { ...record(), type: "Geprüft", data: text, metadata: text };
      await log.append("a/b_c:d %'", NO_STREAM, [written]);
      expect(await log.readLast("a/b_c:d %'")).toMatchObject(written);
      expect(await follow(log).caughtUp()).toMatchObject([written]);
    });

    test("a read starts at its revision, and stops at its limit or at the end", async () => {
      const ids = idsOf(records(8));
      await log.append(
        "s",
        NO_STREAM,
        ids.map((id) => ({ ...record(), id })),
      );
      expect(idsOf(await log.read("s", 1, 100))).toEqual(ids.slice(1));
      expect(idsOf(await log.read("s", 3, 2))).toEqual(ids.slice(3, 5));
      expect(await log.read("s", 0, 0)).toEqual([]);
      expect(await log.read("s", 8, 100)).toEqual([]);
      expect(await log.readLast("s")).toMatchObject({ id: ids[7], revision: 7 });
    });

    test("a missing stream reads as empty, even if another has a longer name or differs only in case", async () => {
      await log.append("s1", NO_STREAM, records(1));
      await log.append("S", NO_STREAM, records(1));
      expect(await log.read("s", 0, 10)).toEqual([]);
      expect(await log.readLast("s")).toBeUndefined();
    });
  });

  describe("following", () => {
    test("history comes first, then live records, from the streams that match a prefix", async () => {
      const [a, b, c, d] = records(4);
      const prefixes = ["job-", "job-1", "a_%"];
      const appendStrangers = (suffix) =>
        Promise.all(["jo", "Job-", "x-job-", "ab%"].map((name) => log.append(name + suffix, NO_STREAM, records(1))));
      await log.append("job-1", NO_STREAM, [a]);
      await log.append("a_%", NO_STREAM, [b]);
      await appendStrangers("1");
      const following = follow(log, { prefixes });
      expect(idsOf(await following.caughtUp())).toEqual(idsOf([a, b]));
      await log.append("job-2", NO_STREAM, [c]);
      await appendStrangers("2");
      await log.append("job-1", 0, [d]);
      const seen = await following.reach(4);
      expect(idsOf(seen)).toEqual(idsOf([a, b, c, d]));
      expect(seen[3]).toEqual(await log.readLast("job-1"));
      expect(following.batches.at(-1).caughtUp).toBe(true);
    });

    test("with nothing to deliver, one empty batch says that it has caught up", async () => {
      const following = follow(log);
      await following.caughtUp();
      expect(following.batches).toEqual([{ records: [], caughtUp: true }]);
    });

    test("following after a position delivers only later records, even within one append", async () => {
      const stored = records(3);
      await log.append("s", NO_STREAM, stored);
      const [{ position }] = await log.read("s", 0, 1);
      expect(idsOf(await follow(log, { after: position }).caughtUp())).toEqual(idsOf(stored.slice(1)));
    });

    test("following from the end delivers only what is appended after the first batch", async () => {
      await log.append("s", NO_STREAM, records(1));
      const following = follow(log, { after: "end" });
      expect(await following.caughtUp()).toEqual([]);
      const live = record();
      await log.append("s", 0, [live]);
      expect(idsOf(await following.reach(1))).toEqual([live.id]);
    });

    test("a position beyond the end, or no prefix, is refused instead of skipping records", async () => {
      await expect(follow(log, { after: 2n ** 62n }).caughtUp()).rejects.toEqual(code("InvalidArgument"));
      await expect(follow(log, { prefixes: [] }).caughtUp()).rejects.toEqual(code("InvalidArgument"));
    });

    test.each([
      { what: "many small", appends: 18, each: 1_000, size: 10, most: 16_384 },
      { what: "few large", appends: 12, each: 1, size: 900_000, most: 5 },
    ])("a slow consumer gets $what records once each, in bounded batches", async ({ appends, each, size, most }) => {
      const slow = follow(log);
      await slow.caughtUp();
      const written = records(appends * each, { text: "x".repeat(size) });
      for (let at = 0; at < written.length; at += each) await log.append("s", at - 1, written.slice(at, at + each));
      await log.append("other", NO_STREAM, records(1));
      const late = follow(log, { prefixes: ["s"] });
      expect(idsOf(await late.caughtUp())).toEqual(idsOf(written));
      expect(idsOf(await slow.reach(written.length + 1)).slice(0, -1)).toEqual(idsOf(written));
      const sizes = slow.batches.map((batch) => batch.records.length);
      expect(Math.max(...sizes)).toBeGreaterThan(1);
      expect(Math.max(...sizes)).toBeLessThanOrEqual(most);
    });

    test("followers that start while others write miss nothing and repeat nothing", async () => {
      const followed = [];
      await Promise.all(
        ["a", "b", "c", "d"].map(async (stream) => {
          for (let revision = 0; revision < 40; revision++) {
            if (stream === "a" && revision % 10 === 0) followed.push(follow(log).reach(160));
            await log.append(stream, revision - 1, records(1));
          }
        }),
      );
      const history = idsOf(await follow(log).caughtUp());
      expect(history).toHaveLength(160);
      for (const seen of await Promise.all(followed)) expect(idsOf(seen)).toEqual(history);
    });

    test("aborting the signal ends a follow without an error, while it waits or before it starts", async () => {
      const following = follow(log);
      await following.caughtUp();
      const next = following.iterator.next();
      following.abort();
      expect((await next).done).toBe(true);
      expect((await follow(log, { signal: AbortSignal.abort() }).iterator.next()).done).toBe(true);
    });
  });

  describe("truncating", () => {
    test("earlier records are dropped, revisions and positions continue, and the stream cannot be created again", async () => {
      const stored = records(4);
      const { position } = await log.append("s", NO_STREAM, stored);
      await log.truncate("s", 3);
      expect(idsOf(await log.read("s", 0, 2))).toEqual([stored[3].id]);
      expect(await log.append("s", NO_STREAM, records(1))).toEqual(CONFLICT);
      expect((await log.append("s", 3, records(1))).position).toBeGreaterThan(position);
      expect((await log.readLast("s")).revision).toBe(4);
    });

    test("dropped records never reappear, even when truncations race", async () => {
      await log.append("s", NO_STREAM, records(8));
      await Promise.all([2, 6, 1, 4].map((before) => log.truncate("s", before)));
      await log.truncate("s", 3);
      expect((await log.read("s", 0, 10)).map(({ revision }) => revision)).toEqual([6, 7]);
    });

    test("the last record cannot be dropped", async () => {
      await log.append("s", NO_STREAM, records(2));
      await expect(log.truncate("s", 2)).rejects.toEqual(code("InvalidArgument"));
      await expect(log.truncate("missing", 1)).rejects.toEqual(code("InvalidArgument"));
      expect(await storedIds(log, "s")).toHaveLength(2);
    });

    test("a follower sees no trace of the truncation itself", async () => {
      await log.append("s", NO_STREAM, records(2));
      const following = follow(log, { after: "end" });
      await following.caughtUp();
      await log.truncate("s", 1);
      const next = record();
      await log.append("s", 1, [next]);
      expect(idsOf(await following.reach(1))).toEqual([next.id]);
    });
  });

  describe("closing", () => {
    test("pending appends finish, follows end, and everything is there after reopening", async () => {
      const following = follow(log, { prefixes: ["quiet"] });
      await following.caughtUp();
      const next = following.iterator.next();
      const appends = records(100).map((one, index) => log.append(`s-${index}`, NO_STREAM, [one]));
      await log.close();
      expect((await next).done).toBe(true);
      expect((await Promise.all(appends)).filter(({ conflict }) => conflict)).toEqual([]);
      log = await open(place);
      expect(await follow(log).caughtUp()).toHaveLength(100);
    });

    test("later calls are refused", async () => {
      await log.close();
      await expect(log.append("s", NO_STREAM, records(1))).rejects.toEqual(code("Closed"));
      await expect(log.read("s", 0, 1)).rejects.toEqual(code("Closed"));
      await expect(log.readLast("s")).rejects.toEqual(code("Closed"));
      await expect(log.truncate("s", 0)).rejects.toEqual(code("Closed"));
      await expect(follow(log).caughtUp()).rejects.toEqual(code("Closed"));
    });

    if (name === "in-memory") return; // It has nothing outside the process to wait for.
    test("an append or a follow keeps a process alive, and an idle log does not", async () => {
      const { ended } = runProgram(`
        const log = await ${open.name}(${JSON.stringify(freshPlace())});
        await log.append("s", -1, [record()]);
        const signal = new AbortController().signal;
        for await (const { records } of log.follow({ prefixes: ["s"], after: "end", signal })) {
          if (records.length > 0) break;
          setTimeout(() => log.append("s", 0, [record()]), 100).unref();
        }
        console.log("done");`);
      expect(await ended).toEqual({ exit: 0, stdout: "done\n", stderr: "" });
    });
  });
});
