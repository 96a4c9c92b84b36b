import { hash } from "node:crypto";
import {
  createCatalog,
  createGeneration,
  dropOrphans,
  type Generation,
  heartbeat,
  nextGenerationId,
  promote,
  readGenerations,
  remove,
  removeIfUnchanged,
} from "../../../projections/kernel/generations.ts";
import type { Statement } from "../../../projections/kernel/sql.ts";
import { pause } from "../ports/clock.ts";
import type { Position } from "../ports/event-log.ts";
import { positionOf } from "../streams/bookmark.ts";
import type { ProjectorParts } from "./parts.ts";

const HEARTBEAT_INTERVAL_MS = 5_000;
const MISSED_HEARTBEATS_MAX = 6;

/** The generations of read models in one database. */
export class Catalog {
  /** Whether other hosts may be using the database now. */
  readonly isShared: boolean;
  readonly #parts: ProjectorParts;
  readonly #version: string;
  readonly #createdHere = new Set<number>();

  constructor(parts: ProjectorParts) {
    this.#parts = parts;
    this.isShared = !parts.isSoleHost && parts.database.listen !== undefined;
    // Hosts share a generation only if they know the same kinds and fold aggregates in the same way. A host skips the
    // kinds that it does not know, so it cannot project for a host that knows them.
    const known = [...parts.kinds.prefixes.toSorted(), ...parts.kinds.aggregates.map(({ edition }) => edition)];
    this.#version = `${parts.version}-${hash("sha256", known.join(), "hex").slice(0, 8)}`;
  }

  async all(): Promise<readonly Generation[]> {
    return (await readGenerations(this.#parts.database)) ?? [];
  }

  /**
   * Returns the live generation of this host's version. It replaces one that belongs to another log or is ahead of this
   * log.
   */
  async live(): Promise<Generation> {
    for (;;) {
      const all = await this.all();
      const live = all.find((one) => this.#serves(one));
      const unused = this.isShared ? undefined : all.find((one) => one !== live && !this.#createdHere.has(one.id));
      const stale = live && !(await this.#fitsLog(live)) ? live : unused;
      if (stale) await this.discard(stale);
      else if (live) return live;
      else {
        await this.#create(true).catch(async (error) => {
          const anotherWasFirst = (await this.all()).some((one) => this.#serves(one));
          if (!anotherWasFirst) throw error;
        });
      }
    }
  }

  /** An empty generation, which no host serves from until it is promoted. */
  beside(): Promise<Generation> {
    return this.#create(false);
  }

  promote(generation: Generation): Promise<void> {
    return this.#change(promote(generation));
  }

  /** An embedded database has its files deleted, because a dropped table leaves traces in them. */
  discard(generation: Generation): Promise<void> {
    const { database } = this.#parts;
    return database.resetDeletesFiles ? database.reset() : this.#change(remove(generation));
  }

  /**
   * Sends heartbeats for this generation until every other one has sent a heartbeat or been removed as unused. Returns
   * whether there were any others.
   */
  async sweep(own: number, signal: AbortSignal): Promise<boolean> {
    const { database, clock } = this.#parts;
    const others = (await this.all()).filter(({ id }) => id !== own);
    let silent = others;
    for (let missed = 0; missed < MISSED_HEARTBEATS_MAX && silent.length > 0; missed++) {
      await pause(clock, HEARTBEAT_INTERVAL_MS, signal);
      signal.throwIfAborted();
      await database.transaction([heartbeat(own)]);
      const now = await this.all();
      silent = silent.filter(({ id, beats }) => now.find((one) => one.id === id)?.beats === beats);
    }
    await this.#change(silent.flatMap(removeIfUnchanged));
    return others.length > 0;
  }

  /** Resolves once every other generation has been removed, or is in use and has come this far. */
  async awaitOthers(own: number, position: Position, signal: AbortSignal): Promise<void> {
    const isBehind = (one: Generation) => one.id !== own && BigInt(one.position) < position;
    do await this.sweep(own, signal);
    while ((await this.all()).some(isBehind));
  }

  #serves({ version, isLive }: Generation): boolean {
    return isLive && version === this.#version;
  }

  async #fitsLog({ position, bookmark }: Generation): Promise<boolean> {
    return bookmark === null || `${await positionOf(this.#parts.log, JSON.parse(bookmark))}` === position;
  }

  async #create(isLive: boolean): Promise<Generation> {
    const { database } = this.#parts;
    if (!(await readGenerations(database))) await database.transaction(createCatalog);
    const created = { id: await nextGenerationId(database), version: this.#version, isLive };
    this.#createdHere.add(created.id);
    await database.transaction(createGeneration(created, this.#parts.projections));
    return { ...created, position: "-1", bookmark: null, runner: null, beats: 0 };
  }

  /** The change commits before any tables are dropped, so that other hosts have switched away by then. */
  async #change(statements: readonly Statement[]): Promise<void> {
    const { database } = this.#parts;
    if (statements.length > 0) await database.transaction(statements);
    await database.transaction(dropOrphans);
  }
}
