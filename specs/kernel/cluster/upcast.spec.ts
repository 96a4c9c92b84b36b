import { versionOf } from "../../../domain/kernel/upcast.ts";
import { eventOf } from "../../../services/kernel/streams/records.ts";

const upcasts = new Map([
  [
    "Paid",
    {
      invoice: [
        ({ euros, ...rest }) => ({ ...rest, cents: euros * 100 }),
        ({ cents, ...rest }) => ({ ...rest, amount: { cents, currency: "EUR" } }),
      ],
    },
  ],
]);

const stored = (type: string, schemaVersion: number, data: object, actor = "ana") =>
  Object.freeze({
    stream: "invoice-acme/1",
    type,
    data: JSON.stringify(data),
    metadata: JSON.stringify({ actor, schemaVersion }),
  });

const amount = { cents: 500, currency: "EUR" };

test.each([
  [1, { euros: 5 }],
  [2, { cents: 500 }],
  [3, { amount }],
])("an event of version %d is read in the current version", (version, data) => {
  expect(eventOf(stored("Paid", version, data), upcasts)).toEqual({ type: "Paid", amount });
});

test("each type of event has a version of its own", () => {
  expect([versionOf("invoice-acme/1", "Paid", upcasts), versionOf("invoice-acme/1", "Billed", upcasts)]).toEqual([
    3, 1,
  ]);
  expect(eventOf(stored("Billed", 1, { euros: 5 }), upcasts)).toEqual({ type: "Billed", euros: 5 });
});

test("an event from a newer Heddle is refused, and never misread", () => {
  expect(() => eventOf(stored("Paid", 4, {}), upcasts)).toThrow("Upgrade this host");
});

test("a name in an envelope is never mistaken for its version", () => {
  expect(eventOf(stored("Paid", 3, { amount }, '"schemaVersion":1'), upcasts)).toEqual({ type: "Paid", amount });
});

test("a user's event is not upcast with a built-in event of the same name", () => {
  const stream = "aggregate-acme/_Aggregate/Bill/1";
  expect(versionOf(stream, "Paid", upcasts)).toBe(1);
  expect(eventOf({ ...stored("Paid", 1, { euros: 5 }), stream }, upcasts)).toEqual({ type: "Paid", euros: 5 });
});
