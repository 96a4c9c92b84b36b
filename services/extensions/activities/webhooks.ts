import { randomUUID } from "node:crypto";
import { z } from "zod";
import { type Delivery, WebhookDelivery, withoutCredentials } from "../../../domain/extensions/activity/webhook.ts";
import {
  type Caller,
  call,
  HeddleError,
  type Kernel,
  parseArgument,
  parsePath,
  path,
  text,
} from "../../kernel/public.ts";

type WebhooksHost = Kernel & Readonly<{ webhookTargets: readonly string[] }>;

/** `mesh.webhooks`. */
export const webhooks = {
  /** Stores a request under `{target}/_Inbox` without its credential headers, and returns its path. */
  deliver: call("POST /webhooks", {
    summary: "Store a webhook request in a node's inbox, and return the request's path",
    args: { target: path },
    options: { headers: z.record(text, text), body: text },
    output: path,
    access: "checked inside",
    method:
      ({ host, origin, mesh }: Caller<WebhooksHost>) =>
      async (targetPath: string, delivery: Delivery): Promise<string> => {
        const target = parsePath(targetPath);
        const path = `${target}/_Inbox/${randomUUID()}`;
        const { headers, body } = parseArgument(WebhookDelivery.schema, delivery, "A delivery");
        await host.access.require(origin, "Create", path);
        if (!host.webhookTargets.includes(target) || !(await host.streams.read(host.kinds.of(target), target)).state) {
          throw new HeddleError(
            "NodeNotFound",
            `${target} does not accept webhooks. It must exist, and be listed in "webhookTargets".`,
          );
        }
        await mesh.node(WebhookDelivery, path).create({ headers: withoutCredentials(headers), body });
        return path;
      },
  }),
};
