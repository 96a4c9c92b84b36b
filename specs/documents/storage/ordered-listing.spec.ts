import fc from "fast-check";
import { listInOrder } from "../../../adapters/documents/storage/objects/ordered-listing.ts";
import { inByteOrder } from "../../../adapters/documents/storage/paths.ts";
import { range } from "../../support/scratch.ts";
import { all, failureOf } from "./backends.ts";

const inUtf16Order = (a, b) => Number(a > b) - Number(a < b);
const slashFirst = (order) => (a, b) => order(a.replaceAll("/", "\0"), b.replaceAll("/", "\0"));
const ORDERS = [inByteOrder, inUtf16Order, slashFirst(inByteOrder), slashFirst(inUtf16Order)];

/** Lists keys in its own order, and counts what it sends. */
function serviceWith(keys, order, pageKeys) {
  const sorted = keys.toSorted(order);
  const sent = { requests: 0, keys: 0 };
  const list = async ({ prefix, from = "", isShallow, limit = pageKeys, token = "0" }) => {
    const shown = (key) => (isShallow ? key.slice(0, key.indexOf("/", prefix.length) + 1) || key : key);
    // SeaweedFS takes a start at a folder's name to mean a start after all that is in it.
    const isAhead = (key) => order(key, from) > 0 && !key.startsWith(`${from}/`);
    const names = [...new Set(sorted.filter((key) => key.startsWith(prefix) && isAhead(key)).map(shown))];
    const end = Number(token) + Math.min(limit, pageKeys);
    const page = names.slice(Number(token), end);
    sent.requests++;
    sent.keys += page.length;
    return {
      objects: page.filter((name) => !name.endsWith("/")).map((key) => ({ key })),
      folders: page.filter((name) => name.endsWith("/")),
      next: end < names.length ? `${end}` : undefined,
    };
  };
  return { list, sent };
}

const name = fc.string({
  unit: fc.constantFrom("a", "a", "a", "b", "-", ".", "\uff21", "😀"),
  minLength: 1,
  maxLength: 3,
});
const key = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));

test("keys come once each and in byte order, whatever the service's order, page size, root and start", async () => {
  const cases = fc.record({
    keys: fc.uniqueArray(key, { maxLength: 40, size: "max" }),
    order: fc.constantFrom(...ORDERS),
    pageKeys: fc.integer({ min: 1, max: 8 }),
    prefix: fc.constantFrom("", "a/"),
    start: fc.oneof(fc.constant(""), key),
  });
  const holds = async ({ keys, order, pageKeys, prefix, start }) => {
    const after = start && prefix + start;
    const listed = await all(listInOrder(serviceWith(keys, order, pageKeys).list, prefix, after));
    const wanted = keys.filter((key) => key.startsWith(prefix) && inByteOrder(key, after) > 0).sort(inByteOrder);
    expect(listed.map(({ key }) => key)).toEqual(wanted);
  };
  await fc.assert(fc.asyncProperty(cases, holds), { seed: 1, numRuns: 600 });
});

describe.each([
  ["byte order", inByteOrder],
  ["folder order", slashFirst(inByteOrder)],
])("from a service in %s", (_, order) => {
  const keys = range(1000).map((number) => `inbox/case-${1000 + number}/scan.pdf`);

  test("the first key comes after one page", async () => {
    const { list, sent } = serviceWith(keys, order, 100);
    await listInOrder(list, "", "").next();
    expect(sent.keys).toBeLessThan(110);
  });

  test("going on after a key does not list the earlier ones again", async () => {
    const { list, sent } = serviceWith(keys, order, 100);
    expect(await all(listInOrder(list, "", keys[949]))).toHaveLength(50);
    expect(sent.keys).toBeLessThan(55);
  });

  test("many folders do not cost a request each", async () => {
    const { list, sent } = serviceWith(keys, order, 100);
    expect(await all(listInOrder(list, "", ""))).toHaveLength(1000);
    expect(sent.requests).toBeLessThanOrEqual(20);
  });
});

test("a service that keeps to no known order is unavailable", async () => {
  const pages = [
    { objects: [{ key: "b" }, { key: "c" }], folders: [], next: "more" },
    { objects: [{ key: "a" }], folders: [] },
  ];
  expect(await failureOf(all(listInOrder(async () => pages.shift(), "", "")))).toMatchObject({ code: "Unavailable" });
});
