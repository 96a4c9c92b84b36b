import { z } from "zod";
import { below, only } from "../../../domain/kernel/access/asked.ts";
import { subtree } from "../../../domain/kernel/access/reads.ts";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import type { JsonObject } from "../../../domain/kernel/json.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import type { AnyProjection } from "../../../domain/kernel/projection/definition.ts";
import type { Owner } from "../../../domain/kernel/projection/owner.ts";
import { isQueryText, type QueryText } from "../../../domain/kernel/projection/query-text.ts";
import {
  type Answer,
  ownersToJudge,
  ROWS_MAX,
  readableAmong,
  reading,
  type Sight,
} from "../../../projections/kernel/custom/reads.ts";
import { recordAsking } from "../access/asking.ts";
import type { Caller } from "../modules/operation.ts";
import { isStatementAtFault } from "../ports/database.ts";
import { DROPPED, type Runner, type RunnerParts } from "./runner.ts";
import type { Supervisor } from "./supervisor.ts";

type Reader = Pick<Caller, "host" | "origin">;

async function sightOf({ host: { access, readModels }, origin }: Reader, asked: readonly Owner[]): Promise<Sight> {
  const nodes = asked.flatMap(({ rule, path }) => (rule === "node" ? [path] : []));
  const readable =
    nodes.length > 0
      ? await readModels.query(async (sql) => readableAmong(sql, await access.viewer(origin, sql), nodes))
      : new Set<string>();
  const owners: Owner[] = [];
  for (const owner of asked) {
    const isShown =
      owner.rule === "node" ? readable.has(owner.path) : await access.records.mayReadAll(origin, [subtree(owner.path)]);
    if (isShown) owners.push(owner);
  }
  return { paths: await access.visibility(origin), owners };
}

function nodeTypesOf({ subscriptions }: AnyProjection): readonly string[] | undefined {
  const names = subscriptions.map(({ source }) =>
    source === "any" ? undefined : ("aggregate" in source ? source.aggregate : source).name,
  );
  return names.every((name) => name !== undefined) ? names : undefined;
}

/** Heddle cannot know which rows contributed to an answer, so a job's read record gets all rows that it could see. */
async function recordReading(reader: Reader, projection: AnyProjection, sight: Sight, answered: Answer | Error) {
  await recordAsking(reader, { nodeTypes: nodeTypesOf(projection) });
  // Rows can outlive their nodes, so their partition may have no node of those types. An error may quote any row.
  const spans =
    answered instanceof Error ? [below("")] : answered.partitions?.flatMap((one) => [only(one), below(one)]);
  await recordAsking(reader, { spans });
  for (const { rule, path } of sight.owners) {
    if (rule === "subtree") reader.origin.reads?.add([subtree(path)]);
    else await reader.host.access.require(reader.origin, "Read", path);
  }
}

async function rowsOf(reader: Reader, parts: RunnerParts, runner: Runner, query: QueryText, what: string) {
  const { host, origin } = reader;
  const { database, projection } = parts;
  const { id } = await runner.reached(host.streams.lastSeen);
  const ownersNow = () => database.query<Owner>(ownersToJudge(id, projection.tables));
  for (;;) {
    const sight = await sightOf(reader, await ownersNow());
    const surveyed = origin.reads ? Object.keys(projection.tables) : [];
    const outcome = await database.readValue(reading(id, sight, query, surveyed)).then(
      (text): Answer => JSON.parse(text),
      async (error) => {
        // This rejects if the tables are missing or damaged. Otherwise, the query itself is at fault.
        await ownersNow();
        if (!isStatementAtFault(error) && !hasCode(error, "Damaged")) throw error;
        return new HeddleError("InvalidQuery", `${what} failed: ${messageOf(error.cause)}`);
      },
    );
    // Another host may have applied events that follow a revocation unknown to this host, so rights are checked again.
    const position = outcome instanceof Error ? (await parts.builds.current())?.position : outcome.position;
    if (!position) throw DROPPED;
    if (position !== "-1") {
      await runner.reached(BigInt(position));
      host.streams.saw(BigInt(position));
    }
    const { paths, owners } = await sightOf(reader, sight.owners);
    if (paths !== sight.paths || owners.length < sight.owners.length) continue;
    if (origin.reads) await recordReading(reader, projection, sight, outcome);
    if (outcome instanceof Error) throw outcome;
    return outcome.rows;
  }
}

/** Runs a projection's query over the rows that the caller may read, with this host's writes included. */
export async function answer(reader: Reader, supervisor: Supervisor, name: string, given: unknown) {
  const { parts } = supervisor;
  const { queries } = parts.projection;
  const what = `The query ${name} of the projection ${parts.projection.name}`;
  const declared = Object.hasOwn(queries, name) ? queries[name] : undefined;
  if (!declared) {
    const known = Object.keys(queries).join(", ");
    throw new HeddleError("InvalidArgument", `${what} does not exist. There are: ${known}.`);
  }
  const input = parseArgument(declared.input ?? z.undefined(), given, `The input of the query ${name}`);
  const query = declared.sql(input as never);
  if (!isQueryText(query)) throw new HeddleError("InvalidQuery", `${what} must be written with the tag sql.`);
  const rows = await supervisor.using((runner) => rowsOf(reader, parts, runner, query, what));
  if (rows.length > ROWS_MAX) {
    throw new HeddleError("TooLarge", `${what} gives more than ${ROWS_MAX} rows. Page it with order by and limit.`);
  }
  return rows.map((row): JsonObject => {
    const parsed = declared.row.safeParse(row);
    if (parsed.success) return parsed.data;
    throw new HeddleError("InvalidQuery", `${what} gave a row that does not fit.\n${z.prettifyError(parsed.error)}`);
  });
}
