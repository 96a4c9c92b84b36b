import { z } from "zod";
import type { Json } from "../../../domain/kernel/json.ts";
import type { Surface } from "../../kernel/mesh.ts";
import { onHandle } from "../../kernel/modules/handle.ts";
import { type Caller, call, composed, live } from "../../kernel/modules/operation.ts";
import { count, json, pageOf, paging, path, text } from "../../kernel/modules/shapes.ts";
import { DurableStream, type StreamsHost } from "./durable-stream.ts";

const at = { owner: path, family: text };

const stream = ({ mesh }: Caller, { owner, family }: Readonly<{ owner: string; family: string }>) =>
  mesh.durableStream<unknown>(owner, family);

const item = z.object({ sequence: count, value: json, key: text.optional(), actor: text, at: text });
const receipt = { epoch: count, sequence: count, attempt: count };
/** Callers may pass a whole delivery as its receipt. The item's own fields are not sent. */
const unsentOptions = Object.keys(item.shape);

export const handles = {
  /** Returns the durable stream named `family` that belongs to the node `owner`. The first append creates it. */
  durableStream: composed(
    ({ host, origin }: Caller<StreamsHost>) =>
      <Value = Json>(owner: string, family: string): Surface<DurableStream<Value>> =>
        new DurableStream(host, origin, owner, family),
  ),
};

/** The methods of a handle, which checks the caller's rights. */
export const streamOperations = onHandle(at, stream, {
  append: call("POST /stream/items", {
    summary: "Append an item to a durable stream",
    args: { ...at, value: json.optional() },
    options: {
      key: text.optional().describe("An idempotency key. Appending with the same key again adds no second item."),
    },
    output: z.object({ sequence: count }),
    access: "checked inside",
  }),
  read: call("GET /stream/items", {
    summary: "Read a durable stream's items",
    args: at,
    options: paging,
    output: pageOf(item),
    access: "checked inside",
  }),
  items$: live("GET /stream/items/changes", {
    summary: "Follow a durable stream's items",
    args: { ...at, after: count.optional().describe("Start after this sequence number. Default: 0.") },
    output: item,
    access: "checked inside",
    position: "sequence",
  }),
  status: call("GET /stream", {
    summary: "Read a durable stream's last sequence number and the status of its subscriber",
    args: at,
    output: z.object({ last: count }),
    access: "checked inside",
  }),
  deliveries$: live("POST /stream/deliveries", {
    summary: "Take a durable stream's lease, and receive its items one at a time",
    args: at,
    options: { stallAfterMs: z.number().optional() },
    output: item.extend(receipt),
    access: "checked inside",
  }),
  acknowledge: call("POST /stream/acknowledge", {
    summary: "Acknowledge a delivery, which moves the checkpoint past it",
    args: at,
    options: receipt,
    access: "checked inside",
    unsentOptions,
  }),
  fail: call("POST /stream/fail", {
    summary: "Report that a delivery failed, so that its item is delivered again",
    args: { ...at, message: text },
    options: receipt,
    access: "checked inside",
    unsentOptions,
    run: (caller, input) => stream(caller, input).fail(input, input.message),
  }),
});
