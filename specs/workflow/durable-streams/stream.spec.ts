import { once } from "node:events";
import { firstValueFrom, lastValueFrom, take, tap, toArray } from "rxjs";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { fastClock } from "../../support/fast-clock.ts";
import { all, eventTypesOf, install, LOGS } from "../../support/installation.ts";
import { gate, range, until } from "../../support/scratch.ts";

const OWNER = "default/shop";
const ordersOf = (mesh) => mesh.durableStream(OWNER, "orders");
const checkpointAt = (stream, sequence: number) => until(async () => (await stream.status()).checkpoint === sequence);

async function withOrders(count: number, choice = {}, options = {}) {
  const heddle = await install({ database: "unused", ...choice });
  const mesh = await heddle.open(options);
  const orders = ordersOf(mesh);
  await Promise.all(range(count).map((index) => orders.append(index + 1)));
  return { heddle, mesh, orders };
}

test("appends from two hosts are numbered without gaps, and each key is stored once", async () => {
  const { heddle, orders } = await withOrders(0, { log: "EventStoreDB" });
  const streams = [orders, ordersOf(await heddle.openAnother())];
  const [ours, theirs] = await Promise.all(
    streams.map((stream) => Promise.all(range(40).map((index) => stream.append(index, { key: `order-${index}` })))),
  );
  const items = await all((after) => orders.read({ after, limit: 7 }));
  expect(items.map(({ sequence }) => sequence)).toEqual(range(40).map((index) => index + 1));
  expect(ours.map(({ sequence }) => items[sequence - 1].value)).toEqual(range(40));
  expect(theirs).toEqual(ours.map(({ sequence, isRepeat }) => ({ sequence, isRepeat: !isRepeat })));
});

test.each(LOGS)("concurrent appends on %s keep their order, with or without keys", async (log) => {
  const { orders } = await withOrders(0, { log });
  const keyOf = (index: number) => (index % 3 === 2 ? undefined : `order-${index}`);
  const appended = await Promise.all(range(300).map((index) => orders.append(index, { key: keyOf(index) })));
  expect(appended.map(({ sequence }) => sequence - 1)).toEqual(range(300));
});

test("a key is recognised after a restart, however many later keys there are", async () => {
  const { heddle, mesh, orders } = await withOrders(0);
  await orders.append("first", { key: "first" });
  await Promise.all(range(600).map((index) => orders.append(index, { key: `${index}` })));
  await mesh.close();
  const reopened = ordersOf(await heddle.open());
  expect(await reopened.append("other", { key: "first" })).toEqual({ sequence: 1, isRepeat: true });
  expect(await reopened.append("new", { key: "new" })).toEqual({ sequence: 602, isRepeat: false });
});

test("a live reader gets the existing items and then the new ones, each once", async () => {
  const { orders } = await withOrders(300);
  const read = lastValueFrom(orders.items$(10).pipe(take(295), toArray()));
  for (const value of range(5)) await orders.append(301 + value);
  expect((await read).map(({ value }) => value)).toEqual(range(295).map((index) => index + 11));
});

test("the next item comes only after the acknowledgement, and a failing one comes again", async () => {
  const { orders } = await withOrders(2, {}, { clock: fastClock(50) });
  const deliveries = [];
  orders.deliveries$().subscribe((delivery) => deliveries.push(delivery));
  await orders.fail(await until(() => deliveries[0]), new Error("the till is shut"));
  expect((await orders.status()).failure).toMatchObject({ attempts: 1, message: "the till is shut" });
  await orders.acknowledge(await until(() => deliveries[1]));
  await until(() => deliveries[2]);
  expect(deliveries.map(({ value, attempt }) => [value, attempt])).toEqual([
    [1, 1],
    [1, 2],
    [2, 1],
  ]);
  await orders.acknowledge(deliveries[2]);
  await expect(orders.acknowledge({ ...deliveries[2], sequence: 3 })).rejects.toThrow("has no item 3");
});

test("closing finishes the current item, and the next host resumes after it", async () => {
  const { heddle, mesh, orders } = await withOrders(4);
  const handled = [];
  const { open, opened } = gate();
  orders.consume(({ value }) => handled.push(value) === 2 && opened);
  await until(() => handled.length === 2);
  const closed = mesh.close();
  open();
  await closed;

  const reopened = ordersOf(await heddle.open());
  expect(await reopened.status()).toMatchObject({
    checkpoint: handled.length,
    orphaned: { by: "owner", reason: "released" },
  });
  reopened.consume(({ value }) => handled.push(value));
  await checkpointAt(reopened, 4);
  expect(handled).toEqual([1, 2, 3, 4]);
  expect(heddle.warnings).toEqual([]);
});

test("one of several waiting subscribers adopts a stalled stream, and the old holder's acknowledgement is refused", async () => {
  const { mesh, orders } = await withOrders(3);
  const held = [];
  const ended = lastValueFrom(orders.deliveries$({ stallAfterMs: 50 }).pipe(tap((one) => held.push(one))));
  await until(() => held[0]);
  const handled = [];
  for (const _ of range(4)) orders.consume(({ value, epoch }) => handled.push([value, epoch]));
  await expect(ended).rejects.toMatchObject({ code: "StaleLease" });
  await expect(orders.acknowledge(held[0])).rejects.toMatchObject({ code: "StaleLease" });
  await checkpointAt(orders, 3);
  expect(handled).toEqual(range(3).map((index) => [index + 1, 2]));
  expect((await eventTypesOf(mesh, `${orders.path}/_Subscription`)).slice(0, 4)).toEqual([
    "LeaseGranted",
    "StreamOrphaned",
    "LeaseGranted",
    "ItemAcknowledged",
  ]);
  expect((await orders.status()).orphaned).toMatchObject({ epoch: 1, reason: "stalled" });
});

test("a waiting subscriber takes over as soon as the holder releases the lease", async () => {
  const { orders } = await withOrders(0);
  const holder = orders.consume(() => {});
  await until(async () => (await orders.status()).lease);
  const delivered = firstValueFrom(orders.deliveries$());
  await holder.stop();
  await orders.append("late");
  expect(await delivered).toMatchObject({ value: "late", epoch: 2 });
});

test.each(LOGS)("on %s, a killed holder's stream is adopted at its checkpoint", async (log) => {
  const { heddle, mesh } = await withOrders(3, { log });
  await mesh.close();
  const { child, ended } = heddle.start(packageFile("specs/workflow/durable-streams/hanging-consumer.js"), []);
  await once(child.stderr, "data");
  child.kill("SIGKILL");
  await ended;

  const orders = ordersOf(await heddle.open({ clock: fastClock(20) }));
  const handled = [];
  for (const _ of range(2)) orders.consume(({ value }) => handled.push(value));
  await checkpointAt(orders, 3);
  expect(handled).toEqual([2, 3]);
  expect(await orders.status()).toMatchObject({ epoch: 2, orphaned: { reason: "died" } });
});

test("reading needs Read on the owner, appending and subscribing need Update, and revoking access ends a lease", async () => {
  const { mesh, orders } = await withOrders(1);
  await mesh.access.createUser("ana");
  const hers = ordersOf(mesh.as("ana"));
  const denied = { code: "AccessDenied" };
  await expect(hers.read()).rejects.toMatchObject(denied);
  await expect(hers.status()).rejects.toMatchObject(denied);
  await expect(firstValueFrom(hers.items$())).rejects.toMatchObject(denied);

  await mesh.access.grant(OWNER, "ana", "Viewer");
  expect((await hers.read()).items).toMatchObject([{ value: 1, actor: "owner" }]);
  await expect(hers.append(2)).rejects.toMatchObject(denied);
  await expect(firstValueFrom(hers.deliveries$())).rejects.toMatchObject(denied);

  await mesh.access.grant(OWNER, "ana", "Editor");
  const ended = lastValueFrom(hers.deliveries$()).catch((error) => error);
  await until(async () => (await orders.status()).subscriber === "ana");
  await mesh.access.revoke(OWNER, "ana", "Editor");
  expect(await ended).toMatchObject(denied);
  await until(async () => !(await orders.status()).lease);
});
