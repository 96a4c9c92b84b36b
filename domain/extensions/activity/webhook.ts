import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";

/** A request as it arrived. Whoever consumes it verifies it, acts on it idempotently, and then deletes it. */
export const WebhookDelivery = defineNodeType(
  "WebhookDelivery",
  z.object({ headers: z.record(z.string(), z.string()), body: z.string() }),
);

export type Delivery = z.output<typeof WebhookDelivery.schema>;

/** Signatures stay, as the consumer needs them. */
const CREDENTIAL = /authorization|cookie|token|secret|password|api-?key/i;

export const withoutCredentials = (headers: Delivery["headers"]): Delivery["headers"] =>
  Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) => (CREDENTIAL.test(name) ? [] : [[name.toLowerCase(), value]])),
  );
