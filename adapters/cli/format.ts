import type { Output } from "./task.ts";

/** Replaces control characters other than newlines and tabs with U+FFFD, so that text cannot control the terminal. */
export const inert = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Control}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

/** Prints one value: as JSON with `--json`, and otherwise as the text that `describe` returns. */
export const show = <Value>(
  { terminal, json }: Output,
  value: Value,
  describe: (value: Value) => string,
): Promise<void> => terminal.print(`${json ? JSON.stringify(value) : inert(describe(value))}\n`);

/** Prints a list item by item as they arrive, so that a long list takes no more memory than a short one. */
export async function showEach<Item>(
  { terminal, json }: Output,
  items: AsyncIterable<Item> | Iterable<Item>,
  describe: (item: Item) => string,
  whenEmpty: string,
): Promise<void> {
  let isFirst = true;
  for await (const item of items) {
    await terminal.print(json ? `${isFirst ? "[" : ",\n"}${JSON.stringify(item)}` : `${inert(describe(item))}\n`);
    isFirst = false;
  }
  if (json) await terminal.print(isFirst ? "[]\n" : "]\n");
  else if (isFirst) await terminal.print(`${whenEmpty}\n`);
}
