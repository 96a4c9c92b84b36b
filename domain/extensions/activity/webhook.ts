import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";

/** A stored webhook request. Its consumer must verify it, act on it idempotently, and then delete it. */
export const WebhookDelivery = defineNodeType(
  "WebhookDelivery",
  z.object({ headers: z.record(z.string(), z.string()), body: z.string() }),
);

export type Delivery = z.output<typeof WebhookDelivery.schema>;

/** Matches the headers to drop. Signature headers are kept, because the consumer needs them. */
const CREDENTIAL = /authorization|cookie|token|secret|password|api-?key/i;

export const withoutCredentials = (headers: Delivery["headers"]): Delivery["headers"] =>
  Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) => (CREDENTIAL.test(name) ? [] : [[name.toLowerCase(), value]])),
  );
