import { z } from "zod";
import { type Caller, call, live } from "../../kernel/modules/operation.ts";
import { count, json, pageOf, paging, path, text } from "../../kernel/modules/shapes.ts";

const at = { owner: path, family: text };

const stream = ({ mesh }: Caller, { owner, family }: Readonly<{ owner: string; family: string }>) =>
  mesh.durableStream<unknown>(owner, family);

const item = z.object({ sequence: count, value: json, key: text.optional(), actor: text, at: text });
const receipt = { epoch: count, sequence: count, attempt: count };

export const durableStream = {
  append: call("POST /stream/items", {
    summary: "Append an item to a durable stream",
    args: { ...at, value: json.optional() },
    options: { key: text.optional().describe("However often a key comes again, it adds no second item.") },
    output: z.object({ sequence: count }),
    run: (caller, input) => stream(caller, input).append(input.value, input),
  }),
  read: call("GET /stream/items", {
    summary: "Read a durable stream's items",
    args: at,
    options: paging,
    output: pageOf(item),
    run: (caller, { after, limit, ...input }) => stream(caller, input).read({ after, limit }),
  }),
  items$: live("GET /stream/items/changes", {
    summary: "Follow a durable stream's items",
    args: { ...at, after: count.optional().describe("A sequence number. Default: 0.") },
    output: item,
    run: (caller, input) => stream(caller, input).items$(input.after),
    position: "sequence",
  }),
  status: call("GET /stream", {
    summary: "Read a durable stream's last sequence number, and how its subscriber stands",
    args: at,
    output: z.object({ last: count }),
    run: (caller, input) => stream(caller, input).status(),
  }),
  deliveries$: live("POST /stream/deliveries", {
    summary: "Take a durable stream's lease, and get its items one at a time",
    args: at,
    options: { stallAfterMs: z.number().optional() },
    output: item.extend(receipt),
    run: (caller, input) => stream(caller, input).deliveries$(input),
  }),
  acknowledge: call("POST /stream/acknowledge", {
    summary: "Move the checkpoint past a delivery",
    args: at,
    options: receipt,
    run: (caller, input) => stream(caller, input).acknowledge(input),
  }),
  fail: call("POST /stream/fail", {
    summary: "Publish that a delivery failed, so that it comes again",
    args: { ...at, message: text },
    options: receipt,
    run: (caller, input) => stream(caller, input).fail(input, input.message),
  }),
};
