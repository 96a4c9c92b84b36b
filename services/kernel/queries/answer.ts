import { intersection, spansOfPlace } from "../../../domain/kernel/access/asked.ts";
import { includes } from "../../../domain/kernel/access/permissions.ts";
import { guardianOf, readsOf } from "../../../domain/kernel/access/reads.ts";
import type { AggregateBody } from "../../../domain/kernel/aggregate/kind.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { type Recording, withoutRecord } from "../../../domain/kernel/node/guarded.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import { doubtAbout, fieldsJudgedBy } from "../../../domain/kernel/query/doubt.ts";
import { type Fetch, type Match, matchesOf, readAs, type Slice } from "../../../domain/kernel/query/matches.ts";
import { mayFindType, type Query, typesNamedBy } from "../../../domain/kernel/query/query.ts";
import type { Find } from "../../../domain/kernel/query/result.ts";
import { wantsContent } from "../../../domain/kernel/query/selection.ts";
import { nodeOf } from "../../../projections/kernel/nodes.ts";
import { findMatches, type MatchRow } from "../../../projections/kernel/query.ts";
import { visibilityOf } from "../../../projections/kernel/visibility.ts";
import { recordAsking } from "../access/asking.ts";
import { checkStoredStates } from "../aggregates/check-states.ts";
import type { Kernel } from "../kernel.ts";

export type Inquiry = Readonly<{ host: Kernel; origin: Origin; type: NodeType | undefined }>;

/** A doubtful node counts as read only once it has turned out to match. */
function noted({ reads }: Origin, row: MatchRow & Readonly<{ body: Recording }>): MatchRow {
  if (row.isDoubtful) return row;
  const isGuardian = guardianOf(row.path) === row.path;
  reads?.add([row.path, ...(isGuardian ? readsOf(row.path, row.body) : [])]);
  return isGuardian ? { ...row, body: withoutRecord(row.body) } : row;
}

/** Repeats the query if rights change while it runs, so that no answer relies on a revoked grant. */
async function rowsOf({ host, origin }: Inquiry, slices: readonly Slice[]): Promise<readonly MatchRow[]> {
  const { access, readModels } = host;
  await checkStoredStates(host);
  return readModels.query(async (sql) => {
    for (;;) {
      const [rules, readable] = [await access.rules(), await access.visibility(origin)];
      const creatable = () =>
        visibilityOf(rules.scopes(), (path) => includes(rules.permissionsOf(origin, path), "Create"));
      const rows = await findMatches(sql, slices, { ...(await access.viewer(origin, sql)), creatable });
      if (readable === (await access.visibility(origin))) return rows.map((row) => noted(origin, row));
    }
  });
}

function recordScope(inquiry: Inquiry, query: Query): Promise<void> {
  const anchored = query.places.filter(({ anchors }) => !anchors.includes("")).map(spansOfPlace);
  const spans = anchored.length > 0 ? anchored.reduce(intersection) : undefined;
  return recordAsking(inquiry, { spans, nodeTypes: typesNamedBy(query) });
}

/**
 * An aggregate whose state cannot be computed is listed as a misfit. If the query filters or sorts by it, this throws.
 */
function stateFaultOf({ path, body }: Readonly<{ path: string; body: AggregateBody }>, slice: Slice | undefined) {
  const { stateFault } = body;
  if (!stateFault || !slice || fieldsJudgedBy(slice.query).length === 0) return stateFault?.message;
  throw new HeddleError(stateFault.code, `This query depends on the state of ${path}. ${stateFault.message}`);
}

const fetchFor =
  (inquiry: Inquiry): Fetch =>
  async (slices) => {
    const matches = slices.map((): Match[] => []);
    for (const { slice, keys, isDoubtful, ...row } of await rowsOf(inquiry, slices)) {
      const type = inquiry.type ?? inquiry.host.nodeTypes.get(row.body.nodeType);
      const fault = stateFaultOf(row, slices[slice]);
      matches[slice]?.push(readAs(type, { node: nodeOf(row), keys, isDoubtful, fault }));
    }
    if (inquiry.origin.reads) for (const { query } of slices) await recordScope(inquiry, query);
    return matches;
  };

/** Adds the doubts for the query's type, or for every type that the host knows if the query is untyped. */
async function withDoubts(
  { host, type }: Inquiry,
  slices: readonly Slice[],
  raise: typeof doubtAbout,
): Promise<readonly Slice[]> {
  const readsContent = slices.some(({ query }) => wantsContent(query) || fieldsJudgedBy(query).length > 0);
  if (!readsContent) return slices;
  // Schema scans and dynamic types follow the read models, and so are up to date only once those are.
  await host.readModels.query(async () => undefined);
  if (!type) await host.nodeTypes.loadAll();
  return slices.map((slice) => {
    const fields = fieldsJudgedBy(slice.query);
    const types = (type ? [type] : [...host.nodeTypes.values()]).filter(({ name }) => mayFindType(slice.query, name));
    return { ...slice, doubts: [...(slice.doubts ?? []), ...types.flatMap((one) => raise(one, fields) ?? [])] };
  });
}

export const finderFor =
  (inquiry: Inquiry): Find =>
  async (slices) => {
    const { host, origin } = inquiry;
    const doubted = await withDoubts(inquiry, slices, (type, fields) => host.schemaScans.doubtAbout(type, fields));
    const matches = await matchesOf(fetchFor(inquiry), doubted);
    origin.reads?.add(matches.flat().flatMap(({ node, isDoubtful }) => (isDoubtful ? [node.path] : [])));
    return matches;
  };

/**
 * Returns doubtful nodes unchecked, for a client that has the schema. Schema scans are not used here: they cover nodes
 * that the caller may not read, and the result would reveal what they found.
 */
export const candidatesOf = async (inquiry: Inquiry, slices: readonly Slice[]): ReturnType<Fetch> =>
  fetchFor(inquiry)(await withDoubts(inquiry, slices, doubtAbout));
