import { distinctUntilChanged, map, type Observable } from "rxjs";
import { isSame } from "../../domain/kernel/json.ts";
import type { NodeType } from "../../domain/kernel/node/node-type.ts";
import { doubtAbout, fieldsJudgedBy } from "../../domain/kernel/query/doubt.ts";
import { type Fetch, matchesOf, readAs } from "../../domain/kernel/query/matches.ts";
import { parseQuery } from "../../domain/kernel/query/parse.ts";
import { isContent, type Query } from "../../domain/kernel/query/query.ts";
import { checkUnion, type Find, type QueryResult, wholeResult } from "../../domain/kernel/query/result.ts";
import type { SelectedNode } from "../../domain/kernel/query/selection.ts";
import type { PageRequest } from "../../projections/kernel/page.ts";
import type { ChangeCounts } from "../../services/kernel/queries/change-counts.ts";
import { type QueryPage, queryPage } from "../../services/kernel/queries/paged.ts";
import { answers$, RETRY_DELAY_MS } from "../../services/kernel/queries/refreshing.ts";
import { pause } from "./http-client.ts";
import type { Wire } from "./wire.ts";

/** Whether the query filters, sorts or selects by something that the type may rewrite. */
function needsSchema(type: NodeType, query: Query): boolean {
  const picked = query.select?.filter((field) => isContent(field) && field.length > 0) ?? [];
  return doubtAbout(type, [...fieldsJudgedBy(query), ...picked]) !== undefined;
}

/**
 * Runs queries for a schema that the host does not have. The host narrows down the candidates, and the client evaluates
 * the nodes whose match depends on the schema.
 */
export class OwnQueries {
  readonly #queries: readonly Query[];
  readonly #wire: Wire;
  readonly #type: NodeType;
  readonly #texts: readonly string[];

  constructor(wire: Wire, type: NodeType, texts: readonly string[]) {
    this.#queries = texts.map((text) => parseQuery(text, type.name));
    this.#wire = wire;
    this.#type = type;
    this.#texts = texts;
  }

  get needSchema(): boolean {
    return this.#queries.some((query) => needsSchema(this.#type, query));
  }

  readonly #find: Find = (slices) => {
    const nodeType = this.#type.name;
    // The host's own schema may also leave nodes undecided, so every slice needs an entry in `doubts`.
    const none = { nodeType, fields: [], lacking: [], paths: [] };
    const doubted = slices.map((one) => ({
      ...one,
      doubts: [doubtAbout(this.#type, fieldsJudgedBy(one.query)) ?? none],
    }));
    return matchesOf(this.#fetch, doubted);
  };

  readonly #fetch: Fetch = async (slices) => {
    const sent = slices.map(({ query, doubts: [doubt] = [], ...rest }) => ({
      ...rest,
      query: this.#texts[this.#queries.indexOf(query)],
      fields: doubt?.fields,
      lacking: doubt?.paths === "all" ? undefined : doubt?.lacking,
    }));
    const answers = await this.#wire.call<Awaited<ReturnType<Fetch>>>("mesh.queryCandidates", [this.#type.name, sent]);
    return answers.map((matches) => matches.map((match) => readAs(this.#type, match)));
  };

  page(request: PageRequest | undefined): Promise<QueryPage<SelectedNode>> {
    return queryPage(this.#find, this.#queries[0] as Query, request);
  }

  /** Runs the query again whenever a node changes that could affect the result. */
  synced(): Observable<QueryResult<SelectedNode>> {
    checkUnion(this.#queries);
    const dependsOnOthers = this.#queries.some(
      (one) => one.source || one.places.some(({ below }) => below === "nextLevel"),
    );
    const changes$ = this.#wire.follow<ChangeCounts>("nodes.changeCounts$", []).pipe(
      map(({ era, counts }) => [era, dependsOnOthers ? counts : [counts[this.#type.name], counts.Deleted]]),
      distinctUntilChanged(isSame),
    );
    return answers$(
      changes$,
      () => wholeResult(this.#find, this.#queries),
      (signal) => pause(RETRY_DELAY_MS, signal),
    );
  }
}
