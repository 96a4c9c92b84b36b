// A real server cannot inject faults, so these cases always run on the double.
import { inspect } from "node:util";
import { EventStoreDBClient } from "@eventstore/db-client";
import { status } from "@grpc/grpc-js";
import { openEventStoreLog } from "../../../adapters/kernel/eventstoredb/eventstore-log.ts";
import { NO_STREAM } from "../../../services/kernel/ports/event-log.ts";
import { EventStoreDouble } from "../../doubles/eventstoredb.ts";
import { code, follow, idsOf, record, records, runProgram, storedIds, until } from "./helpers.ts";

let server: EventStoreDouble;
let log;
let opened;

async function open(options = {}) {
  opened.push(await openEventStoreLog({ url: server.url, ...options }));
  return opened.at(-1);
}

/** A log with short timeouts. Under load even opening it may time out, so that is retried. */
const openImpatient = (options = {}) =>
  open({ callTimeoutMs: 200, retryForMs: 100, ...options }).catch(() => openImpatient(options));

const rawClient = () => EventStoreDBClient.connectionString(server.url);

beforeEach(async () => {
  server = await EventStoreDouble.start();
  opened = [];
  log = await open();
});
afterEach(async () => {
  await Promise.all(opened.map((one) => one.close()));
  server.stop();
});

describe("on the server", () => {
  test("records are JSON events in streams under the namespace", async () => {
    const written = record({ amount: 7 });
    await log.append("job-1", NO_STREAM, [written]);
    expect(await rawClient().readStream("heddle:job-1").toArray()).toMatchObject([
      { event: { id: written.id, type: "Noted", isJson: true, data: { amount: 7 }, metadata: { actor: "test" } } },
    ]);
  });

  test("namespaces do not see each other, even if one name starts with the other", async () => {
    const other = await open({ namespace: "heddle2" });
    await other.append("s", NO_STREAM, records(1));
    expect(await follow(log).caughtUp()).toEqual([]);
    expect(await log.append("s", NO_STREAM, records(1))).toMatchObject({ conflict: false });
    for (const namespace of ["", "heddle:s", "$heddle"]) {
      await expect(open({ namespace })).rejects.toEqual(code("InvalidArgument"));
    }
  });

  test("truncating keeps the rest of the stream's metadata", async () => {
    await log.append("s", NO_STREAM, records(3));
    const credentials = { username: "admin", password: "changeit" };
    await rawClient().setStreamMetadata("heddle:s", { acl: { readRoles: ["auditors"] } }, { credentials });
    await log.truncate("s", 2);
    const { metadata } = await rawClient().getStreamMetadata("heddle:s");
    expect(metadata).toEqual({ truncateBefore: 2, acl: { readRoles: ["auditors"] } });
  });

  test("a tombstoned stream is reported as an error, and does not read as empty", async () => {
    await rawClient().tombstoneStream("heddle:s");
    await expect(log.read("s", 0, 1)).rejects.toThrow(/heddle:s has been tombstoned/);
    await expect(log.append("s", NO_STREAM, records(1))).rejects.toThrow(/heddle:s has been tombstoned/);
  });
});

describe("appending", () => {
  test.each([{ data: "{" }, { data: '{ "a": 1 }' }, { metadata: "7" }, { id: "1" }, { type: "" }])(
    "a record with %j is refused, because it would not read back unchanged",
    async (flaw) => {
      await expect(log.append("s", NO_STREAM, [{ ...record(), ...flaw }])).rejects.toEqual(code("InvalidArgument"));
    },
  );

  test.each(["loseReplies", "loseWrites", "answerNotLeader"])("after %s, an append is stored once", async (fault) => {
    const written = records(2);
    server[fault](3);
    const result = await log.append("s", NO_STREAM, written);
    expect(await storedIds(log, "s")).toEqual(idsOf(written));
    expect(result).toEqual({ conflict: false, position: (await log.readLast("s")).position });
  });

  test("a lost write whose revision another writer takes is a conflict", async () => {
    const [rival, rivalClaim] = [await open(), record()];
    server.loseWrites(1, () => rival.append("claim", NO_STREAM, [rivalClaim]));
    expect(await log.append("claim", NO_STREAM, records(1))).toEqual({ conflict: true });
    expect(await storedIds(log, "claim")).toEqual([rivalClaim.id]);
  });

  test("a conflict stays a conflict when the URL tells the client not to throw", async () => {
    const quiet = await open({ url: `${server.url}&throwOnAppendFailure=false` });
    expect(await quiet.append("s", 4, records(1))).toEqual({ conflict: true });
  });

  test("when no reply ever comes the outcome is unknown, and a later resend settles it", async () => {
    const [impatient, written] = [await openImpatient({ callTimeoutMs: 10_000 }), records(1)];
    server.loseReplies(Number.POSITIVE_INFINITY);
    await expect(impatient.append("s", NO_STREAM, written)).rejects.toEqual(code("UnknownOutcome"));
    await server.restart();
    server.heal();
    expect(await log.append("s", NO_STREAM, written)).toMatchObject({ conflict: false });
    expect(await storedIds(log, "s")).toEqual(idsOf(written));
  });

  test("a silent server fails all appends, including queued ones, and only those that were sent have an unknown outcome", async () => {
    const impatient = await openImpatient();
    server.staySilent();
    const failed = records(500).map((one, index) => impatient.append(`s-${index}`, NO_STREAM, [one]).catch((e) => e));
    const codes = (await Promise.all(failed)).map((error) => error.code);
    expect([codes[0], codes.at(-1)]).toEqual(["UnknownOutcome", "Unavailable"]);
    expect(new Set(codes).size).toBe(2);
  });

  test("a refusal that follows a lost reply leaves the outcome unknown", async () => {
    server.loseWrites(1, async () => server.denyAccess());
    await expect(log.append("s", NO_STREAM, records(1))).rejects.toEqual(code("UnknownOutcome"));
  });

  test("restarts under heavy load lose nothing, duplicate nothing, and raise no unhandled rejection", async () => {
    const { child, ended } = runProgram(`
      const log = await openEventStoreLog({ url: ${JSON.stringify(server.url.replace("esdb", "esdb+discover"))} });
      const text = "x".repeat(9_000);
      const results = await Promise.all(
        Array.from({ length: 400 }, (_, index) => log.append("s-" + index, -1, [record({ text })])),
      );
      console.log(results.filter(({ conflict }) => conflict).length);
      await log.close();`);
    const following = follow(log);
    for (const count of [20, 150]) {
      await Promise.race([following.reach(count), ended]);
      server.loseReplies(10);
      await server.restart();
      if (child.exitCode) break;
    }
    expect(await ended).toEqual({ exit: 0, stdout: "0\n", stderr: "" });
    const streams = (await follow(log).caughtUp()).map(({ stream }) => stream);
    expect([streams.length, new Set(streams).size]).toEqual([400, 400]);
  });
});

describe("reading", () => {
  test.each(["broken", "stalled"] as const)("a read that is %s midway never returns a partial result", async (how) => {
    const written = records(5);
    await log.append("s", NO_STREAM, written);
    const [impatient, persistent] = [await openImpatient(), await openImpatient({ retryForMs: 60_000 })];
    server.breakReads(Number.POSITIVE_INFINITY, how);
    await expect(impatient.read("s", 0, 10)).rejects.toEqual(code("Unavailable"));
    server.breakReads(1, how);
    expect(await storedIds(persistent, "s")).toEqual(idsOf(written));
  });

  test("closing fails a read under way, instead of ending it as if it were complete", async () => {
    await log.append("s", NO_STREAM, records(5));
    server.breakReads(1, "stalled");
    const reading = log.read("s", 0, 10).catch((error) => error);
    await log.readLast("s");
    await log.close();
    expect(await reading).toEqual(code("Closed"));
  });

  test("a URL that names a follower still reads and writes on the leader", async () => {
    const written = records(1);
    await log.append("s", NO_STREAM, written);
    const viaFollower = await open({ url: await server.addFollower() });
    expect(await storedIds(viaFollower, "s")).toEqual(idsOf(written));
    expect(await viaFollower.append("s", 0, records(1))).toMatchObject({ conflict: false });
  });
});

describe("following", () => {
  test.each(["UNAVAILABLE", "CANCELLED", "ABORTED", "OK"])("it resumes in order after the status %s", async (name) => {
    const written = records(3);
    const following = follow(log);
    for (const [index, one] of written.entries()) {
      await log.append("s", index - 1, [one]);
      await following.reach(index + 1);
      server.dropSubscriptions(status[name]);
    }
    expect(idsOf(await following.reach(3))).toEqual(idsOf(written));
  });

  test("after the end, nothing is missed when the subscription drops before its first record", async () => {
    const following = follow(log, { after: "end" });
    await following.caughtUp();
    await until(() => server.subscriptionCount === 1);
    const written = records(1);
    server.dropSubscriptions();
    await log.append("s", NO_STREAM, written);
    expect(idsOf(await following.reach(1))).toEqual(idsOf(written));
  });

  // The history is a little more than a full batch, so its end waits in the client's buffer and is overtaken there.
  test.each([false, true])(
    "no event is skipped when caughtUp and checkpoints overtake it (dropped: %s)",
    async (isDropped) => {
      const written = records(9, { text: "x".repeat(900_000) });
      for (const [index, one] of written.entries()) await log.append("s", index - 1, [one]);
      await log.append("other", NO_STREAM, records(1));
      const following = follow(log, { prefixes: ["s"] });
      await following.reach(1);
      // A second follower of the same history gives the first the time to receive all of it.
      await follow(log).caughtUp();
      if (isDropped) await server.restart();
      expect(idsOf(await following.caughtUp())).toEqual(idsOf(written));
    },
  );

  test("it survives a server that is down for longer than the call timeout, and one that never confirms the subscription", async () => {
    const impatient = await openImpatient();
    server.stop();
    const seen = follow(impatient).reach(1);
    await expect(impatient.readLast("s")).rejects.toEqual(code("Unavailable"));
    server.staySilent("subscriptions");
    await server.resume();
    const written = records(1);
    await log.append("s", NO_STREAM, written);
    await until(() => server.ignoredCallCount > 0);
    server.heal();
    expect(idsOf(await seen)).toEqual(idsOf(written));
  });

  test("a server that comes back wiped is an error, not silently skipped records", async () => {
    await log.append("s", NO_STREAM, records(20));
    const following = follow(log);
    await following.reach(20);
    server.stop();
    await server.resume({ wiped: true });
    await expect(following.reach(21)).rejects.toThrow(/was wiped/);
  });

  test("a wiped server is detected even if its new log is longer, and nothing more is written", async () => {
    await log.append("s", NO_STREAM, records(2));
    const following = follow(log);
    await following.reach(2);
    server.stop();
    await server.resume({ wiped: true });
    const other = await openEventStoreLog({ url: server.url });
    await other.append("s", NO_STREAM, records(50)).finally(() => other.close());
    await expect(log.append("t", NO_STREAM, records(1))).rejects.toThrow(/was wiped/);
    expect(log.replaced.aborted).toBe(true);
  });

  test("a position that the server never gave is refused", async () => {
    const { position } = await log.append("s", NO_STREAM, records(2));
    await expect(follow(log, { after: position - 1n }).caughtUp()).rejects.toEqual(code("InvalidArgument"));
  });

  test("leaving the loop, the signal and closing each cancel the call", async () => {
    const all = [follow(log), follow(log), follow(log)];
    await Promise.all(all.map((one) => one.caughtUp()));
    const counts = [];
    for (const release of [() => all[0].iterator.return(), () => all[1].abort(), () => log.close()]) {
      await until(() => server.subscriptionCount === 3 - counts.length);
      await release();
      await until(() => server.subscriptionCount < 3 - counts.length);
      counts.push(server.subscriptionCount);
    }
    expect(counts).toEqual([2, 1, 0]);
  });
});

describe("connecting", () => {
  const withPassword = (url: string) => url.replace("//", "//admin:hunter2@");

  test("denied access is reported at once by every call", async () => {
    server.denyAccess();
    await expect(log.append("s", NO_STREAM, records(1))).rejects.toEqual(code("AccessDenied"));
    await expect(log.readLast("s")).rejects.toEqual(code("AccessDenied"));
    await expect(follow(log).caughtUp()).rejects.toEqual(code("AccessDenied"));
    await expect(open()).rejects.toEqual(code("AccessDenied"));
  });

  test.each(["esdb", "esdb+discover"])("an unreachable server is named, without the password (%s)", async (scheme) => {
    server.stop();
    const url = `${server.url.replace("esdb", scheme)}&maxDiscoverAttempts=1`;
    const error = await open({ url: withPassword(url), retryForMs: 50 }).catch((thrown) => thrown);
    expect(error).toEqual(code("Unavailable"));
    expect(error.message).toContain(url);
    expect(inspect(error, { depth: null })).not.toContain("hunter2");
  });

  test("no malformed URL shows its password", async () => {
    const { url } = server;
    const malformed = [
      withPassword(url).replace("esdb", "kurrentdb"),
      withPassword(url).replace("hunter2", "hunter2%"),
      withPassword(url).replace("@", ":"),
      `${withPassword(url)}&keepAliveInterval=soon`,
    ];
    for (const one of malformed) {
      const error = await open({ url: one }).catch((thrown) => thrown);
      expect(error).toEqual(code("InvalidArgument"));
      expect(inspect(error, { depth: null })).not.toContain("hunter2");
    }
  });

  test("neither the client's warnings nor its debug output show the password", async () => {
    const { ended } = runProgram(`
      process.env.DEBUG = "esdb:*";
      const log = await openEventStoreLog({ url: ${JSON.stringify(`${withPassword(server.url)}&mistyped=1`)} });
      await log.append("s", -1, [record()]);`);
    const { exit, stderr } = await ended;
    expect(exit).toBe(0);
    expect(stderr).toMatch(/Unknown option key "mistyped".*appendToStream/s);
    expect(stderr).not.toContain("hunter2");
  });
});
