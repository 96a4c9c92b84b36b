import { hash, randomUUID } from "node:crypto";
import { isAggregate } from "../../../domain/kernel/aggregate/definition.ts";
import { aggregateKind } from "../../../domain/kernel/aggregate/kind.ts";
import type { AnyProjection } from "../../../domain/kernel/projection/definition.ts";
import {
  type Build,
  buildsNamed,
  createBuild,
  createCatalog,
  dropBuild,
} from "../../../projections/kernel/custom/builds.ts";
import type { Core } from "../core.ts";
import type { Database } from "../ports/database.ts";
import { positionOf } from "../streams/bookmark.ts";

/** Increase this when the way that tables are created or filled changes. */
const FORMAT = 1;

/** Handlers receive upcast events and states, so the rows also depend on the definitions of the followed aggregates. */
function editionsOf({ subscriptions }: AnyProjection): readonly string[] {
  const editions = subscriptions.flatMap(({ source }) => {
    const followed = source !== "any" && ("aggregate" in source ? source.aggregate : source);
    return followed && isAggregate(followed) ? [aggregateKind(followed).edition] : [];
  });
  return [...new Set(editions)].sort();
}

/** Manages the builds of one projection. A host never touches the builds of a projection that it has not loaded. */
export class Builds {
  /** Whether other hosts may be using the database now. */
  readonly isShared: boolean;
  readonly #host: Core;
  readonly #database: Database;
  readonly #projection: AnyProjection;
  readonly #shape: string;

  constructor(host: Core, database: Database, projection: AnyProjection) {
    this.#host = host;
    this.#database = database;
    this.#projection = projection;
    this.isShared = !host.isSoleHost && database.listen !== undefined;
    // A host that lacks a module does not see its events, so it must not advance the build of a host that does.
    const followed = projection.subscriptions.some(({ source }) => source === "any") ? host.kinds.prefixes : [];
    const declared = JSON.stringify([FORMAT, projection.tables, ...editionsOf(projection), ...followed.toSorted()]);
    this.#shape = `${projection.version}-${hash("sha256", declared, "hex")}`;
  }

  /** Returns the build for this host's version of the projection, if it exists. */
  async current(): Promise<Build | undefined> {
    return (await this.#all()).find(({ shape }) => shape === this.#shape);
  }

  /** Like `current`, but creates an empty build if there is none, or if its checkpoint is not in this log. */
  async open(): Promise<Build> {
    await this.#database.transaction(createCatalog);
    for (;;) {
      const build = await this.current();
      if (!build) await this.#create();
      else if (await this.#fitsLog(build)) return build;
      else await this.drop(build);
    }
  }

  drop({ id }: Build): Promise<void> {
    return this.#database.transaction(dropBuild(id));
  }

  async dropCurrent(): Promise<void> {
    await this.#database.transaction(createCatalog);
    const build = await this.current();
    if (build) await this.drop(build);
  }

  /**
   * Keeps the builds that other hosts may still use during an upgrade. A host that loses its build creates it again.
   */
  async dropOtherVersions(): Promise<void> {
    for (const build of await this.#all()) {
      if (build.shape !== this.#shape && (build.isIdle || !this.isShared)) await this.drop(build);
    }
  }

  #all() {
    return this.#database.query<Build & Readonly<{ isIdle: boolean }>>(buildsNamed(this.#projection.name));
  }

  async #fitsLog({ position, bookmark }: Build): Promise<boolean> {
    return bookmark === null || `${await positionOf(this.#host.log, JSON.parse(bookmark))}` === position;
  }

  async #create(): Promise<void> {
    const { name, tables } = this.#projection;
    const build = { id: randomUUID().replaceAll("-", ""), name, shape: this.#shape, position: "-1", bookmark: null };
    await this.#database.transaction(createBuild(build, tables)).catch(async (error) => {
      const anotherWasFirst = await this.current();
      if (!anotherWasFirst) throw error;
    });
  }
}
