import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectMesh, type RemoteMesh } from "heddle/client";
import { collectionPath } from "../../domain/documents/document/document.ts";
import { hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { grantService } from "../../services/documents/ingestion/provisioning.ts";
import { docxOf, mailOf, pdfOf } from "../documents/support/documents.ts";
import type { Claim } from "../simulation/checker.ts";
import type { World } from "../simulation/world.ts";
import { jobs, Tally, Ticket } from "./app.js";
import type { Deployment } from "./deployment.ts";
import type { HostProcess } from "./host-process.ts";

const STEP_MS_MAX = 500;
const MARKS_PER_TALLY = 50;
const RESEND_PAUSE_MS = 100;
const TYPES = [...Object.keys(jobs), ...Array(5).fill("stepping")];

/** The errors that a host may return during a fault. */
const TRANSIENT_CODES = ["Unavailable", "UnknownOutcome", "Closed"];

/** What the hosts acknowledged. `claims` covers jobs and nodes, and `documents` those whose ingestion was accepted. */
export type Acknowledged = {
  claims: Claim[];
  openedTickets: string[];
  documents: string[];
  unexpectedErrors: string[];
};

type Call<Answer> = (mesh: RemoteMesh) => Promise<Answer>;

/** Clients of the HTTP API. They retry on any host until one answers, and record what was acknowledged. */
export class Clients {
  readonly acknowledged: Acknowledged = { claims: [], openedTickets: [], documents: [], unexpectedErrors: [] };
  readonly #world: World;
  readonly #deployment: Deployment;
  readonly #token: string;
  readonly #meshes = new Map<HostProcess, RemoteMesh>();
  readonly #counts = { job: 0, mark: 0, container: 0 };
  readonly #tallies: Promise<string>[] = [];
  #isClosed = false;

  /** Every host must be up. */
  static async connect(world: World, deployment: Deployment): Promise<Clients> {
    const clients = new Clients(world, deployment, await deployment.hosts[0].ask("token"));
    for (const host of deployment.hosts) {
      clients.#meshes.set(host, await connectMesh({ url: host.url, token: clients.#token, retryForMs: 500 }));
    }
    return clients;
  }

  private constructor(world: World, deployment: Deployment, token: string) {
    this.#world = world;
    this.#deployment = deployment;
    this.#token = token;
  }

  /** Enqueues a job, supplies what it waits for, and returns its path. */
  async useJob(stepMs = this.#world.spanMs(STEP_MS_MAX)): Promise<string> {
    const world = this.#world;
    const id = `job-${++this.#counts.job}`;
    const [path, ticket, type] = [`default/_Job/${id}`, `default/tickets/${id}`, world.pick(TYPES)];
    const order = { stepMs, key: `key-${world.between(1, 20)}`, ticket };
    // Some clients send the same request to every host at once.
    const ways = world.chance(0.1) ? this.#deployment.hosts : [undefined];
    const enqueue: Call<unknown> = (mesh) => mesh.jobs.enqueue(jobs[type], order, { id });
    await Promise.all(ways.map((host) => this.#claim({ kind: "enqueued", path }, enqueue, host)));
    if (type === "signalled") {
      await this.#claim({ kind: "signalled", path, value: id }, (mesh) => mesh.jobs.at(path).signal("go", id, { id }));
    }
    if (type === "watching") {
      await this.#create(Ticket, ticket, { isOpen: false });
      await this.send((mesh) => mesh.node(Ticket, ticket).mergePatch({ isOpen: true }));
      this.acknowledged.openedTickets.push(ticket);
    }
    return path;
  }

  async awaitResult(path: string): Promise<void> {
    const value = await this.send((mesh) => mesh.jobs.at(path).result());
    this.acknowledged.claims.push({ kind: "succeeded", path, value });
  }

  /** Increments a mark in a node that others also update. That is not safe to repeat, so each try uses a new mark. */
  async useTally(): Promise<string> {
    const number = Math.floor(this.#counts.mark++ / MARKS_PER_TALLY);
    this.#tallies[number] ??= this.#create(Tally, `default/tallies/${number}`, { marks: {} });
    const path = await this.#tallies[number];
    const value = await this.send(async (mesh) => {
      const mark = crypto.randomUUID().slice(-12);
      await mesh.node(Tally, path).update(({ marks }) => {
        marks[mark] = (marks[mark] ?? 0) + 1;
      });
      return mark;
    });
    this.acknowledged.claims.push({ kind: "marked", path, value });
    return path;
  }

  /** Ingests a new container. All its mails attach its first document, so that several jobs try to claim that one. */
  async useContainer(documentCount: number): Promise<void> {
    const name = `box-${++this.#counts.container}`;
    const folder = join(this.#deployment.folder, "files", name);
    mkdirSync(folder, { recursive: true });
    const files: Buffer[] = [];
    for (let number = 0; number < documentCount; number++) {
      const text = `Dear Ms Okafor,\nOrder ${number} of ${name} leaves Leeds on Monday.\nAda Finch, Finch Tools Ltd`;
      const mail = () => mailOf({ subject: "Your order", text, attachments: [{ name: "order.txt", bytes: files[0] }] });
      const makers = { txt: () => Buffer.from(text), eml: mail, pdf: () => pdfOf([text]), docx: () => docxOf(text) };
      const [extension, make] = Object.entries(makers)[number % 4];
      files.push(await make());
      writeFileSync(join(folder, `${number}.${extension}`), files[number]);
    }
    await this.send((mesh) => grantService(mesh as any, "default", name));
    await this.send((mesh) => mesh.storage.attach({ name, store: "files", container: name, partition: "default" }));
    await this.send((mesh) => mesh.storage.initialize(name));
    this.acknowledged.documents.push(
      ...files.map((bytes) => `${collectionPath("default", name)}/${hash("sha256", bytes)}`),
    );
  }

  /** Tries `first`, and then the other hosts, until one answers. Once the clients are closed, it never resolves. */
  async send<Answer>(call: Call<Answer>, first?: HostProcess): Promise<Answer> {
    const { hosts } = this.#deployment;
    const start = hosts.indexOf(first ?? this.#world.pick(hosts));
    for (let tries = 0; !this.#isClosed; tries++) {
      try {
        return await call(this.meshOf(hosts[(start + tries) % hosts.length]));
      } catch (error) {
        if (!TRANSIENT_CODES.some((code) => hasCode(error, code))) {
          this.acknowledged.unexpectedErrors.push(`${call} failed with ${(error as any).code}: ${messageOf(error)}`);
          break;
        }
        await sleep(RESEND_PAUSE_MS);
      }
    }
    return new Promise(() => {});
  }

  meshOf(host: HostProcess): RemoteMesh {
    return this.#meshes.get(host) as RemoteMesh;
  }

  close(): void {
    this.#isClosed = true;
    for (const mesh of this.#meshes.values()) mesh.close();
  }

  async #claim(claim: Claim, call: Call<unknown>, first?: HostProcess): Promise<void> {
    await this.send(call, first);
    this.acknowledged.claims.push(claim);
  }

  async #create(type, path: string, content: object): Promise<string> {
    const isOurs = (error: unknown) => hasCode(error, "NodeAlreadyExists") || Promise.reject(error);
    await this.#claim({ kind: "created", path }, (mesh) => mesh.node(type, path).create(content).catch(isOurs));
    return path;
  }
}
