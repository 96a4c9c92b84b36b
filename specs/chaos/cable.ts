import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type Address = Readonly<{ host: string; port: number }>;

export function addressOf(url: string, defaultPort: number): Address {
  const { hostname, port } = new URL(url);
  return { host: hostname, port: Number(port || defaultPort) };
}

/** The network between one party and one server. */
export class Cable {
  /** While there is none, connections are refused. */
  target: Address | undefined;
  readonly #ends = new Map<Socket, Socket>();
  readonly #server = createServer({ noDelay: true }, (near) => this.#join(near));

  static async lay(target?: Address): Promise<Cable> {
    const cable = new Cable();
    cable.target = target;
    await once(cable.#server.listen(0, "127.0.0.1"), "listening");
    return cable;
  }

  /** The same URL, by way of this cable. */
  reroute(url: string): string {
    const rerouted = new URL(url);
    rerouted.host = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return rerouted.href;
  }

  cut(): void {
    for (const near of this.#ends.keys()) near.resetAndDestroy();
  }

  /** Requests on the open connections still reach the server, and its replies go nowhere. `cut` ends that. */
  swallowReplies(): void {
    for (const [near, far] of this.#ends) far.unpipe(near).resume();
  }

  close(): void {
    this.cut();
    this.#server.close();
  }

  #join(near: Socket): void {
    near.on("error", () => {});
    if (!this.target) return void near.resetAndDestroy();
    const far = connect({ ...this.target, noDelay: true }).on("error", () => near.destroy());
    this.#ends.set(near, far);
    near.on("close", () => {
      this.#ends.delete(near);
      far.destroy();
    });
    far.on("end", () => near.end());
    near.pipe(far).pipe(near);
  }
}
