import { randomUUID } from "node:crypto";
import { type Delivery, WebhookDelivery, withoutCredentials } from "../../../domain/extensions/activity/webhook.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parsePath } from "../../../domain/kernel/path.ts";
import type { ActivitiesHost } from "./host.ts";

/** `mesh.webhooks`. */
export class Webhooks {
  readonly #host: ActivitiesHost;
  readonly #origin: Origin;

  constructor(host: ActivitiesHost, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
  }

  /** Stores a request under `{target}/_Inbox`, less its credentials, and gives its path. */
  async deliver(targetPath: string, delivery: Delivery): Promise<string> {
    const { access, streams, webhookTargets } = this.#host;
    const target = parsePath(targetPath);
    const path = `${target}/_Inbox/${randomUUID()}`;
    const { headers, body } = parseArgument(WebhookDelivery.schema, delivery, "A delivery");
    await access.require(this.#origin, "Create", path);
    if (!webhookTargets.includes(target) || !(await streams.read(this.#host.kinds.of(target), target)).state) {
      throw new HeddleError("NodeNotFound", `${target} takes no webhooks: it must exist, and be in "webhookTargets".`);
    }
    const node = this.#host.meshFor(this.#origin).node(WebhookDelivery, path);
    await node.create({ headers: withoutCredentials(headers), body });
    return path;
  }
}
