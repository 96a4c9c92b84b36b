import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { addressOf, TcpProxy } from "./tcp-proxy.ts";

export type Launch = Readonly<{
  /** For `openMesh`. */
  options: object;
  /** The guard to remove. */
  without?: string;
  /** Set for a soak test, which also shrinks the caches. */
  heapMegabytesMax?: number;
}>;

const alive = new Set<ChildProcess>();
// A frozen host would not notice that the test has exited.
process.on("exit", () => {
  for (const child of alive) child.kill("SIGKILL");
});

/**
 * Controls one host across its restarts. Emits `holds` when it runs a probe, and `crashed` if it exits unexpectedly.
 */
export class HostProcess extends EventEmitter {
  readonly name: string;
  /** The proxy between the clients and the host. */
  readonly front: TcpProxy;
  readonly #folder: string;
  readonly #launch: Launch;
  readonly #unanswered = new Map<string, (answer?: unknown) => void>();
  #child: ChildProcess | undefined;
  #requestCount = 0;
  #skewMs = 0;

  static async create(name: string, folder: string, launch: Launch): Promise<HostProcess> {
    return new HostProcess(name, folder, launch, await TcpProxy.start());
  }

  private constructor(name: string, folder: string, launch: Launch, front: TcpProxy) {
    super();
    this.name = name;
    this.front = front;
    this.#folder = folder;
    this.#launch = launch;
  }

  get data(): string {
    return join(this.#folder, this.name);
  }

  get url(): string {
    return this.front.reroute("http://127.0.0.1");
  }

  /** Resolves when the mesh is open, or the process has been ended first. */
  async open(overrides: object = {}): Promise<void> {
    const { options, heapMegabytesMax } = this.#launch;
    const given = { ...this.#launch, options: { data: this.data, ...options, ...overrides }, skewMs: this.#skewMs };
    const output = openSync(`${this.data}.log`, "a");
    const child = fork(packageFile("specs/chaos/host.js"), [JSON.stringify(given)], {
      execArgv: heapMegabytesMax ? ["--expose-gc", `--max-old-space-size=${heapMegabytesMax}`] : [],
      stdio: ["ignore", output, output, "ipc"],
    });
    closeSync(output);
    this.#child = child;
    alive.add(child);
    child.on("message", ({ id, answer, holds }: any) =>
      holds ? this.emit("holds", holds) : this.#unanswered.get(id)?.(answer),
    );
    child.on("exit", (code, signal) => {
      alive.delete(child);
      const wasAsked = this.#child !== child && (code === 0 || signal === "SIGKILL");
      this.#child = undefined;
      this.front.target = undefined;
      for (const giveUp of this.#unanswered.values()) giveUp();
      if (!wasAsked) this.emit("crashed", `host ${this.name} ended with ${signal ?? code}: see ${this.data}.log`);
    });
    await this.#answerTo("open");
  }

  async start(): Promise<void> {
    await this.open();
    const url = await this.ask("serve");
    if (url) this.front.target = addressOf(url, 80);
  }

  /** Resolves to undefined if the host is down, or goes down before it answers. */
  async ask(request: string, given?: unknown): Promise<any> {
    if (!this.#child) return undefined;
    const id = `${++this.#requestCount}`;
    this.#child.send({ id, request, given }, () => {});
    return this.#answerTo(id);
  }

  async end(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    if (child?.kill(signal)) await once(child, "exit");
  }

  freeze(): void {
    this.#child?.kill("SIGSTOP");
  }

  thaw(): void {
    this.#child?.kill("SIGCONT");
  }

  /** The skew survives restarts. */
  skewClock(byMs: number): void {
    this.#skewMs = byMs;
    this.ask("skew", byMs);
  }

  #answerTo(id: string): Promise<unknown> {
    return new Promise((resolve) => this.#unanswered.set(id, resolve)).finally(() => this.#unanswered.delete(id));
  }
}
