import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type Address = Readonly<{ host: string; port: number }>;

export function addressOf(url: string, defaultPort: number): Address {
  const { hostname, port } = new URL(url);
  return { host: hostname, port: Number(port || defaultPort) };
}

/** A TCP proxy in front of one server, which can cut connections and drop replies. */
export class TcpProxy {
  /** While this is undefined, connections are refused. */
  target: Address | undefined;
  readonly #ends = new Map<Socket, Socket>();
  readonly #server = createServer({ noDelay: true }, (near) => this.#join(near));

  static async start(target?: Address): Promise<TcpProxy> {
    const proxy = new TcpProxy();
    proxy.target = target;
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  /** Rewrites a URL to go through this proxy. */
  reroute(url: string): string {
    const rerouted = new URL(url);
    rerouted.host = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return rerouted.href;
  }

  cut(): void {
    for (const near of this.#ends.keys()) near.resetAndDestroy();
  }

  /** Requests on the open connections still reach the server, but its replies are dropped until `cut` is called. */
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
