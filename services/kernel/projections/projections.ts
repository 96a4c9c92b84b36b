import { z } from "zod";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { JsonObject } from "../../../domain/kernel/json.ts";
import type { AnyProjection, InputOf, QueryName, RowsOf } from "../../../domain/kernel/projection/definition.ts";
import type { Kernel } from "../kernel.ts";
import { type Caller, call } from "../modules/operation.ts";
import { json, text } from "../modules/shapes.ts";
import { answer } from "./answer.ts";
import type { Supervisor } from "./supervisor.ts";

type Reader = Caller<Kernel & Readonly<{ projections: ReadonlyMap<string, Supervisor> }>>;

export interface RunQuery {
  <One extends AnyProjection, Name extends QueryName<One>>(
    projection: One,
    query: Name,
    ...input: InputOf<One, Name>
  ): Promise<RowsOf<One, Name>>;
  (projection: string, query: string, input?: JsonObject): Promise<JsonObject[]>;
}

function parseJson(given: string): unknown {
  try {
    return JSON.parse(given);
  } catch {
    throw new HeddleError("InvalidArgument", "A query's input is a JSON object.");
  }
}

async function runQuery(reader: Reader, projection: AnyProjection | string, query: string, input: unknown) {
  const name = typeof projection === "string" ? projection : projection.name;
  const supervisor = reader.host.projections.get(name);
  if (!supervisor) {
    throw new HeddleError("InvalidArgument", `This host has no projection ${name}. Pass it to openMesh or --module.`);
  }
  return answer(reader, supervisor, query, typeof input === "string" ? parseJson(input) : input);
}

/** `mesh.projections`. */
export const projections = {
  /** Runs one of a projection's queries, over the rows that the caller may read. It sees the caller's own writes. */
  query: call("GET /projections/rows", {
    summary: "Run one of a projection's queries over the rows that you can read",
    args: {
      projection: text.describe("The projection's name."),
      query: text.describe("The name of one of its queries."),
      input: z
        .union([z.record(text, json), text])
        .optional()
        .describe("The query's input, as JSON."),
    },
    byName: "projection",
    output: z.array(json),
    access: "checked inside",
    method: (reader: Reader) =>
      ((projection: AnyProjection | string, query: string, input?: unknown) =>
        runQuery(reader, projection, query, input)) as RunQuery,
    command: {
      usage: "projections query <projection> <query> [input]",
      isPersonal: true,
      print: (row) => JSON.stringify(row),
      whenEmpty: "There are no rows.",
    },
  }),
};
