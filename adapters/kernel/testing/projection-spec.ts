import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AGGREGATE_CATEGORY, aggregatePath } from "../../../domain/kernel/aggregate/address.ts";
import type { AnyAggregate, Written } from "../../../domain/kernel/aggregate/definition.ts";
import { type StoredEvent, toStored } from "../../../domain/kernel/aggregate/events.ts";
import type { Decider } from "../../../domain/kernel/decider.ts";
import { hasCode } from "../../../domain/kernel/errors.ts";
import type { JsonObject } from "../../../domain/kernel/json.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import type { AnyProjection, InputOf, QueryName, RowsOf } from "../../../domain/kernel/projection/definition.ts";
import { OWNER } from "../../../services/kernel/identities.ts";
import { openMesh } from "../../sdk/open-mesh.ts";
import { hostOf, type OpenMesh } from "../../sdk/owners-mesh.ts";
import { ManualClock } from "../manual-clock.ts";
import { expectSame, type OldEvent, SPEC_TIME } from "./aggregate-spec.ts";

type Step = (mesh: OpenMesh) => Promise<unknown>;

/** A test of a projection. Add history with `events` and `node`, and then check a query with `thenRows`. */
export interface ProjectionSpec<One extends AnyProjection> {
  /** Adds events to one aggregate. They are stored as they are, without a command. */
  events<Of extends AnyAggregate>(
    aggregate: Of,
    scope: string,
    id: string,
    ...events: readonly (Written<NoInfer<Of>["declaration"]["events"]> | OldEvent)[]
  ): ProjectionSpec<One>;
  /** Creates or changes a node so that it has this content. With null, it deletes the node. */
  node<Input>(type: NodeType<object, Input>, path: string, content: NoInfer<Input> | null): ProjectionSpec<One>;
  /** Checks all rows of a query, in order. Rejects with an `AssertionError`, or with the error that a handler threw. */
  thenRows<Name extends QueryName<One>>(
    query: Name,
    rows: Readonly<RowsOf<One, Name>>,
    ...input: InputOf<One, Name>
  ): Promise<void>;
}

const storing: Decider<true, readonly StoredEvent[], StoredEvent> = {
  category: AGGREGATE_CATEGORY,
  decide: (_, events) => ({ events }),
  evolve: () => true,
};

async function rowsAfter(projection: AnyProjection, steps: readonly Step[], query: string, input: unknown) {
  const data = await mkdtemp(join(tmpdir(), "heddle-projection-"));
  let fault: unknown;
  try {
    const mesh = await openMesh({
      data,
      // A test must never write to a server, even if the environment names one.
      eventStoreUrl: "",
      postgresUrl: "",
      runJobs: false,
      clock: new ManualClock(Date.parse(SPEC_TIME)),
      projections: [projection],
      warn(_, error) {
        fault = error;
      },
    });
    try {
      for (const step of steps) await step(mesh);
      return await mesh.projections.query(projection.name, query, input as JsonObject | undefined);
    } finally {
      await mesh.close();
    }
  } catch (error) {
    throw hasCode(error, "ProjectionStopped") ? fault : error;
  } finally {
    await rm(data, { recursive: true, force: true });
  }
}

function specOf<One extends AnyProjection>(projection: One, steps: readonly Step[]): ProjectionSpec<One> {
  return {
    events(aggregate, scope, id, ...events) {
      const path = aggregatePath({ scope, name: aggregate.name, id });
      const stored = events.map((event) => ("$version" in event ? (event as OldEvent) : toStored(aggregate, event)));
      async function store(mesh: OpenMesh) {
        const { access, streams } = hostOf(mesh);
        // This creates the partition.
        await access.require(OWNER, "Create", path);
        await streams.execute(storing, path, stored, OWNER);
      }
      return specOf(projection, [...steps, store]);
    },
    node(type, path, content) {
      async function write(mesh: OpenMesh) {
        const node = mesh.node(type, path);
        if (content === null) return node.delete();
        return (await node.get())
          ? node.jsonPatch([{ op: "replace", path: "", value: content }])
          : node.create(content);
      }
      return specOf(projection, [...steps, write]);
    },
    thenRows: async (query, rows, ...[input]) => expectSame(await rowsAfter(projection, steps, query, input), rows),
  };
}

/**
 * Tests a projection: `givenProjection(projection).events(...).thenRows(...)`. The query runs as a user who can read
 * everything, on PGlite in a temporary folder.
 */
export const givenProjection = <One extends AnyProjection>(projection: One): ProjectionSpec<One> =>
  specOf(projection, []);
