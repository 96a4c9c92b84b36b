import { durableItems, KEYS_KEPT } from "../../../domain/workflow/durable-stream/items.ts";
import { subscription } from "../../../domain/workflow/durable-stream/subscription.ts";
import { NOW_MS, specOf } from "../../support/given.ts";
import { range } from "../../support/scratch.ts";

const given = specOf(subscription, "acme/_DurableStream/orders/_Subscription");
const lease = (id: string) => ({ id, host: "host", stallAfterMs: 1_000 });
const granted = (epoch: number) => ({ type: "LeaseGranted", epoch, subscriber: "ana", lease: lease(`${epoch}`) });
const receipt = { epoch: 1, sequence: 1, attempt: 1 };
const acknowledged = { type: "ItemAcknowledged", sequence: 1, atMs: NOW_MS };
const adoption = { type: "Claim", lease: lease("2"), abandonment: { reason: "stalled", of: receipt } };

test("a held lease is not granted again", () => {
  expect(given(granted(1)).when({ type: "Claim", lease: lease("2") })).toEqual([]);
});

test("an abandoned stream is recorded as orphaned, and only the first waiting subscriber adopts it", () => {
  const adopted = given(granted(1)).when(adoption);
  expect(adopted).toEqual([{ type: "StreamOrphaned", reason: "stalled", atMs: NOW_MS }, granted(2)]);
  expect(given(granted(1), ...adopted).when({ ...adoption, lease: lease("3") })).toEqual([]);
});

test("a holder keeps its lease if it has made progress since it was reported as stalled", () => {
  expect(given(granted(1), acknowledged).when(adoption)).toEqual([]);
});

test("an acknowledgement counts once, in order, and only from the subscriber of this epoch", () => {
  const acknowledge = { type: "Acknowledge", receipt };
  expect(given(granted(1)).when(acknowledge)).toEqual([acknowledged]);
  expect(given(granted(1), acknowledged).when(acknowledge)).toEqual([]);
  expect(given(granted(1)).when({ ...acknowledge, receipt: { ...receipt, sequence: 2 } })).toBe("InvalidArgument");
  expect(given(granted(1), granted(2)).when(acknowledge)).toBe("StaleLease");
  expect(given(granted(1)).when(acknowledge, "bo")).toBe("StaleLease");
});

test("a failing item is retried after 1 s, doubling to 60 s, and a repeated report adds nothing", () => {
  const history = [granted(1)];
  const fail = (attempt: number) => ({ type: "Fail", receipt: { ...receipt, attempt }, message: "no" });
  for (const index of range(8)) history.push(...given(...history).when(fail(index + 1)));
  expect(history.slice(1).map(({ retryAtMs }) => (retryAtMs - NOW_MS) / 1_000)).toEqual([1, 2, 4, 8, 16, 32, 60, 60]);
  expect(given(...history).when(fail(8))).toEqual([]);
});

test("a stream's state keeps only its latest keys, and never mistakes a forgotten key for a new one", () => {
  const items = range(1_000).map((index) => ({ type: "ItemAppended", sequence: index + 1, value: 0, key: `${index}` }));
  expect(items.reduce(durableItems.evolve, null).keys).toHaveLength(KEYS_KEPT);
  const again = { type: "AppendOnce", value: 0, key: "0", absentThrough: 0 };
  expect(specOf(durableItems, "acme/_DurableStream/orders")(...items).when(again)).toBe("Conflict");
});
