// Tests server behaviour beyond the port, through the bare client. On a real server, this checks that the double is
// accurate.
import { randomUUID } from "node:crypto";
import {
  ANY,
  BACKWARDS,
  END,
  EventStoreDBClient,
  jsonEvent,
  STREAM_EXISTS,
  streamNameFilter,
} from "@eventstore/db-client";
import { parseServer } from "../../../adapters/kernel/eventstoredb/client.ts";
import { startEventStore } from "../../support/logs.ts";
import { until } from "./helpers.ts";

let server;
let client;
let stream;
beforeAll(async () => {
  server = await startEventStore();
  client = EventStoreDBClient.connectionString(server.url);
});
beforeEach(() => {
  stream = `${server.freshNamespace()}:${randomUUID()}`;
});
afterAll(() => server.stop());

const event = () => jsonEvent({ type: "Noted", data: {} });

// Credentials on the call select Append over BatchAppend.
const append = (expectedRevision, events, name = stream) => {
  const credentials = parseServer(server.url).credentials ?? { username: "admin", password: "changeit" };
  return client.appendToStream(name, events, { expectedRevision, credentials });
};

const conflict = { type: "wrong-expected-version" };

test("STREAM_EXISTS needs an existing stream, and a conflict reports the actual revision", async () => {
  await expect(append(STREAM_EXISTS, [event()])).rejects.toMatchObject({ ...conflict, actualVersion: "no_stream" });
  await append(ANY, [event()]);
  expect(await append(STREAM_EXISTS, [event()])).toMatchObject({ nextExpectedRevision: 1n });
  await expect(append(5n, [event()])).rejects.toMatchObject({ ...conflict, actualVersion: 1n });
});

test("under ANY, the first id decides whether an append is a resend", async () => {
  const [a, b] = [event(), event()];
  const original = await append(ANY, [a, b]);
  expect(await append(ANY, [a, b])).toEqual(original);
  await expect(append(ANY, [a, event()])).rejects.toMatchObject(conflict);
  expect(await append(ANY, [event(), b])).toMatchObject({ nextExpectedRevision: 3n });
});

test("$all is read forwards from a position inclusive, and backwards exclusive, over gaps", async () => {
  const [a, b] = [event(), event()];
  const { position } = await append(ANY, [a, b]);
  const readOne = async (direction?) =>
    (await client.readAll({ fromPosition: position, direction, maxCount: 1 }).toArray())[0].event;
  expect((await readOne()).id).toBe(b.id);
  const before = await readOne(BACKWARDS);
  expect(before.id).toBe(a.id);
  expect(position.commit - before.position.commit).toBeGreaterThan(1n);
});

test("a filtered subscription passes only matches, and reports its progress over the rest", async () => {
  const checkpoints = [];
  const filter = streamNameFilter({ prefixes: [stream], checkpointReached: (_, at) => void checkpoints.push(at) });
  const subscription = client.subscribeToAll({ fromPosition: END, filter });
  await new Promise((resolve) => subscription.once("confirmation", resolve));
  await append(ANY, Array.from({ length: 100 }, event), `other-${stream}`);
  const match = event();
  await append(ANY, [match]);
  const first = await new Promise((resolve) => subscription.once("data", resolve));
  await until(() => checkpoints.length > 0);
  await subscription.unsubscribe();
  expect(first.event.id).toBe(match.id);
});
