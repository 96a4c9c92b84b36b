import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { z } from "zod";
import type { Call, Scenario } from "../../../domain/extensions/spec-kit/scenario.ts";
import type { Stage } from "../../../services/extensions/spec-kit/stage.ts";
import { parseArgument, workerFile } from "../../kernel/public.ts";
import type { Setting } from "../../sdk/test-hooks.ts";
import { removeScratch, scratchStore } from "./scratch-store.ts";
import type { StageReply, StageRequest, StageSetup } from "./stage-protocol.ts";

const restartCall = z.strictObject({ do: z.string(), platform: z.string().exactOptional() });

type Running = Readonly<{ child: ChildProcess; exited: Promise<unknown> }>;

/** A system under test in a process of its own, so that a restart is a real one: SIGKILL, and a new process. */
class ForkedStage implements Stage {
  readonly #dropDatabase: () => unknown;
  #setup: StageSetup;
  #running: Running | undefined;
  #closed: Promise<void> | undefined;

  constructor(setup: StageSetup, dropDatabase: () => unknown) {
    this.#setup = setup;
    this.#dropDatabase = dropDatabase;
  }

  async perform(call: Call): Promise<void> {
    if (call.do !== "restart") return this.#ask(this.#running ?? (await this.#start()), { call });
    const { do: _, ...instance } = parseArgument(restartCall, call, "The restart");
    this.#setup = { ...this.#setup, instance: { ...this.#setup.instance, ...instance } };
    await this.#kill();
    await this.#start();
  }

  close(): Promise<void> {
    this.#closed ??= this.#kill()
      .then(this.#dropDatabase)
      .then(() => removeScratch(this.#setup.store));
    return this.#closed;
  }

  async #start(): Promise<Running> {
    if (this.#closed) throw new Error("The run has been stopped.");
    // What the system prints must not mix with the rows on stdout.
    const child = fork(workerFile("extensions/spec-kit/stage-process.js"), {
      execArgv: [],
      stdio: ["ignore", 2, 2, "ipc"],
    });
    const running = { child, exited: once(child, "exit").catch(() => {}) };
    this.#running = running;
    await this.#ask(running, { setup: this.#setup }).catch(async (error) => {
      await this.#kill();
      throw error;
    });
    return running;
  }

  async #kill(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.child.kill("SIGKILL");
    await running?.exited;
  }

  async #ask({ child, exited }: Running, request: StageRequest): Promise<void> {
    const replied = new Promise<StageReply>((resolve) => child.once("message", resolve));
    child.send(request, () => {}); // If the child has died, `exited` reports it.
    const reply = await Promise.race([replied, exited.then(() => undefined)]);
    if (!reply)
      throw new Error(`The system under test has died, with ${child.signalCode ?? `exit code ${child.exitCode}`}.`);
    this.#setup = { ...this.#setup, nowMs: reply.nowMs };
    if (reply.fault !== undefined) throw new Error(reply.fault);
  }
}

export const SPEC_POSTGRES_URL: Setting = {
  name: "HEDDLE_SPEC_POSTGRES_URL",
  topic: "Testing",
  meaning:
    "The `postgres://` URL of a server on which [`heddle spec run`](../spec-kit.md) creates and drops a database.",
  default: "the host under test uses PGlite",
};

/** The stage gets its own namespace on EventStoreDB, and its own database on PostgreSQL. */
export async function openForkedStage(scenario: Scenario, eventStoreUrl: string | undefined): Promise<Stage> {
  const server = process.env[SPEC_POSTGRES_URL.name];
  const database = server ? await (await import("../../sdk/test-hooks.ts")).createScratchDatabase(server) : undefined;
  const store = { ...(await scratchStore(eventStoreUrl)), postgresUrl: database?.url ?? "" };
  return new ForkedStage({ scenario, store }, () => database?.drop());
}
