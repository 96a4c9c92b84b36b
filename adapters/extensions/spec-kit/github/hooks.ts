import { createHmac, randomUUID } from "node:crypto";

type Delivery = Readonly<{ id: string; event: string; body: string }>;

/** Like GitHub, it sends a delivery once, and again only when a person asks. */
export class Hooks {
  url: string | undefined;
  readonly secret = randomUUID();
  /** Resolves when every delivery so far has been answered or has failed. */
  sent: Promise<unknown> = Promise.resolve();
  readonly #deliveries: Delivery[] = [];

  emit(event: string, payload: object): void {
    const delivery = { id: randomUUID(), event, body: JSON.stringify(payload) };
    this.#deliveries.push(delivery);
    this.#send(delivery);
  }

  /** Sends every delivery again, newest first. */
  redeliver(): Promise<unknown> {
    for (const delivery of this.#deliveries.toReversed()) this.#send(delivery);
    return this.sent;
  }

  #send({ id, event, body }: Delivery): void {
    const { url } = this;
    if (!url) return;
    const headers = {
      "content-type": "application/json",
      "x-github-delivery": id,
      "x-github-event": event,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    };
    this.sent = this.sent.then(() =>
      fetch(url, { method: "POST", headers, body }).then(
        (answer) => answer.text(),
        () => {},
      ),
    );
  }
}
