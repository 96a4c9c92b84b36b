import { LRUCache } from "lru-cache";
import type { Observable } from "rxjs";
import type { Origin } from "../domain/envelope.ts";
import { isObject, type Json } from "../domain/json.ts";
import type { NodeType } from "../domain/node/node-type.ts";
import { parsePath } from "../domain/path.ts";
import { parseQuery } from "../domain/query/parse.ts";
import type { QueryResult } from "../domain/query/result.ts";
import type { Found, SelectedNode } from "../domain/query/selection.ts";
import type { PageRequest } from "../projections/page.ts";
import { AccessControl } from "./access/access-control.ts";
import { Activities } from "./activities/activities.ts";
import { Webhooks } from "./activities/webhooks.ts";
import { Approvals } from "./approvals/approvals.ts";
import { Audit } from "./audit/audit.ts";
import { Correlations } from "./correlation/correlations.ts";
import { Documents } from "./documents/documents.ts";
import { DurableStream } from "./durable-streams/durable-stream.ts";
import { Types } from "./dynamic-types/types.ts";
import type { Host } from "./host.ts";
import { Inbox } from "./inbox/inbox.ts";
import { Bindings, type FolderOptions } from "./ingestion/bindings.ts";
import { checkPlace } from "./ingestion/check-place.ts";
import type { IngestSummary } from "./ingestion/summary.ts";
import { Jobs } from "./jobs/jobs.ts";
import { DocumentLabels } from "./labels/labels.ts";
import type { LogonReport } from "./logon/logons.ts";
import { PartitionModels } from "./models/partition-models.ts";
import { NodeHandle } from "./nodes/node-handle.ts";
import { Nodes } from "./nodes/nodes.ts";
import { finderFor } from "./queries/answer.ts";
import { type QueryPage, queryPage } from "./queries/paged.ts";
import { syncedQuery } from "./queries/synced.ts";
import { Queues } from "./queues/queues.ts";
import { Tokens } from "./sign-in/tokens.ts";
import { Taxonomies } from "./taxonomy/taxonomy.ts";
import { Threads } from "./threads/threads.ts";

const HANDLES_MAX = 10_000;

const isTyped = (given: readonly unknown[]): given is [NodeType, ...unknown[]] => isObject(given[0]);

/** Everything that one identity can do with a host. */
export class Mesh {
  readonly nodes: Nodes;
  readonly jobs: Jobs;
  readonly queues: Queues;
  readonly inbox: Inbox;
  readonly approvals: Approvals;
  readonly correlations: Correlations;
  readonly storage: Bindings;
  readonly documents: Documents;
  readonly audit: Audit;
  readonly access: AccessControl;
  readonly tokens: Tokens;
  readonly #host: Host;
  readonly #origin: Origin;
  #handles: LRUCache<string, { type: NodeType | undefined; handle: NodeHandle }> | undefined;

  constructor(host: Host, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
    this.nodes = new Nodes(host, origin);
    this.jobs = new Jobs(host, origin);
    this.queues = new Queues(host, origin);
    this.inbox = new Inbox(host, origin);
    this.approvals = new Approvals(host, origin);
    this.correlations = new Correlations(host, origin);
    this.storage = new Bindings(host, origin);
    this.documents = new Documents(host, origin);
    this.audit = new Audit(host, origin);
    this.access = new AccessControl(host.access, origin, (scope) => checkPlace(host, origin, scope));
    this.tokens = new Tokens(host, origin);
  }

  get activities(): Activities {
    return new Activities(this.#host, this.#origin);
  }

  get taxonomy(): Taxonomies {
    return new Taxonomies(this.#host, this.#origin);
  }

  get labels(): DocumentLabels {
    return new DocumentLabels(this.#host, this.#origin);
  }

  get threads(): Threads {
    return new Threads(this.#host, this.#origin);
  }

  get models(): PartitionModels {
    return new PartitionModels(this.#host, this.#origin);
  }

  get webhooks(): Webhooks {
    return new Webhooks(this.#host, this.#origin);
  }

  get types(): Types {
    return new Types(this.#host, this.#origin);
  }

  /** The shared handle for a path. With a type, its content is typed and checked. */
  node<Content, Input>(type: NodeType<Content, Input>, path: string): NodeHandle<Content, Input>;
  node(path: string): NodeHandle;
  node(typeOrPath: NodeType | string, typedPath = ""): NodeHandle {
    const [type, path] = typeof typeOrPath === "string" ? [undefined, typeOrPath] : [typeOrPath, typedPath];
    this.#handles ??= new LRUCache({ maxSize: HANDLES_MAX, sizeCalculation: () => 1 });
    const known = this.#handles.get(path);
    if (known && known.type === type) return known.handle;
    const handle = new NodeHandle(this.#host, this.#origin, parsePath(path), type);
    this.#handles.set(path, { type, handle });
    return handle;
  }

  /** One page of the readable nodes that match. With a type, only nodes of that type match, and content is checked. */
  query<Content, Text extends string>(
    type: NodeType<Content, unknown>,
    text: Text,
    page?: PageRequest,
  ): Promise<QueryPage<Found<Content, Text>>>;
  query<Text extends string>(text: Text, page?: PageRequest): Promise<QueryPage<Found<unknown, Text>>>;
  async query(...given: [NodeType, string, PageRequest?] | [string, PageRequest?]): Promise<QueryPage<SelectedNode>> {
    const [type, text, page] = isTyped(given) ? given : [undefined, ...given];
    return queryPage(finderFor({ host: this.#host, origin: this.#origin, type }), parseQuery(text, type?.name), page);
  }

  /** All that any of the queries finds: once they have all answered, and again whenever that changes. */
  syncedQuery<Content, Text extends string>(
    type: NodeType<Content, unknown>,
    texts: Text | readonly Text[],
  ): Observable<QueryResult<Found<Content, Text>>>;
  syncedQuery<Text extends string>(texts: Text | readonly Text[]): Observable<QueryResult<Found<unknown, Text>>>;
  syncedQuery(
    ...given: [NodeType, string | readonly string[]] | [string | readonly string[]]
  ): Observable<QueryResult<SelectedNode>> {
    const [type, texts] = isTyped(given) ? given : [undefined, ...given];
    return syncedQuery({ host: this.#host, origin: this.#origin, type }, texts);
  }

  /** The numbered items of one family that belong to a node. The stream begins with its first item. */
  durableStream<Value = Json>(owner: string, family: string): DurableStream<Value> {
    return new DurableStream(this.#host, this.#origin, owner, family);
  }

  /** Runs this user's logon actions. It never rejects, so a sign-in can go on without waiting for it. */
  logon(): Promise<LogonReport> {
    return this.#host.logons.logon(this.#origin);
  }

  /** Attaches a local folder, and resolves when each of its documents is searchable or has a reason why not. */
  async ingest(folder: string, options: FolderOptions = {}): Promise<IngestSummary> {
    const { name, root } = await this.storage.attachFolder(folder, options);
    return this.storage.ingest(name, { ...options, root });
  }
}
