import { realpath } from "node:fs/promises";
import { annotatedBy, partAnnotation } from "../../domain/documents/annotation/annotation.ts";
import { storageBinding } from "../../domain/documents/binding/binding.ts";
import { document } from "../../domain/documents/document/document.ts";
import { documentPart } from "../../domain/documents/document/part-kind.ts";
import { DISCOVERY_JOB } from "../../domain/documents/document/references.ts";
import { learner } from "../../domain/documents/learning/learner.ts";
import { embedders } from "../../domain/documents/models/embedders.ts";
import { outage } from "../../domain/documents/models/outage.ts";
import { residency } from "../../domain/documents/models/residency.ts";
import { logVectors } from "../../domain/documents/search/log-vectors.ts";
import { termKinds } from "../../domain/documents/taxonomy/term.ts";
import { documents as documentsProjection } from "../../projections/documents/documents.ts";
import { erasures } from "../../projections/documents/erasures.ts";
import { labels as labelsProjection } from "../../projections/documents/labels.ts";
import { logs } from "../../projections/documents/logs.ts";
import { parts } from "../../projections/documents/parts.ts";
import { places } from "../../projections/documents/places.ts";
import { DocumentAccess } from "../../services/documents/access/document-access.ts";
import type { DocumentsHost } from "../../services/documents/host.ts";
import { Bindings, type FolderOptions } from "../../services/documents/ingestion/bindings.ts";
import { runsSeen } from "../../services/documents/ingestion/changes-seen.ts";
import { checkPlace } from "../../services/documents/ingestion/check-place.ts";
import { Ingestion } from "../../services/documents/ingestion/ingestion.ts";
import { storage } from "../../services/documents/ingestion/operations.ts";
import type { IngestSummary } from "../../services/documents/ingestion/summary.ts";
import { annotationNode } from "../../services/documents/labels/annotations.ts";
import { DocumentLabels } from "../../services/documents/labels/labels.ts";
import { labels, taxonomy } from "../../services/documents/labels/operations.ts";
import { Learning } from "../../services/documents/learning/learning.ts";
import { models } from "../../services/documents/models/operations.ts";
import { PartitionModels } from "../../services/documents/models/partition-models.ts";
import { declareEmbedders, reEmbedding } from "../../services/documents/models/re-embedding.ts";
import { ModelRouter } from "../../services/documents/models/router.ts";
import type { Extractor } from "../../services/documents/ports/extractor.ts";
import type { LocalModels } from "../../services/documents/ports/learning.ts";
import { contentReader } from "../../services/documents/reading/content.ts";
import { Documents } from "../../services/documents/reading/documents.ts";
import { logProcesses } from "../../services/documents/reading/logs.ts";
import { documents } from "../../services/documents/reading/operations.ts";
import { partAt, partNode } from "../../services/documents/reading/parts.ts";
import { Sketches } from "../../services/documents/reading/sketches.ts";
import { Taxonomies } from "../../services/documents/taxonomy/taxonomy.ts";
import type { Surface } from "../../services/kernel/mesh.ts";
import { defineModule, withServices } from "../../services/kernel/modules/module.ts";
import { type Caller, composed, hostOnly } from "../../services/kernel/modules/operation.ts";
import { approvalsModule } from "../workflow/approvals/module.ts";
import { inboxModule } from "../workflow/inbox/module.ts";
import { createExtractor } from "./extractors/extractor.ts";
import { ingestCommands } from "./ingestion/commands.ts";
import { labelCommands } from "./labels/commands.ts";
import { taxonomyCommands } from "./labels/taxonomy-commands.ts";
import { modelCommands } from "./models/commands.ts";
import { createLocalModels } from "./models/local-models.ts";
import { packCommands } from "./packs/commands.ts";
import { documentCommands } from "./reading/commands.ts";
import { searchCommands } from "./reading/search-commands.ts";
import { parseRemoteModels, type RemoteModels } from "./remote-models/settings.ts";
import { createStorage } from "./storage/storage.ts";
import { parseStores, type Stores } from "./storage/store-settings.ts";

declare module "../../services/kernel/mesh.ts" {
  interface Mesh {
    readonly storage: Surface<Bindings>;
    readonly documents: Surface<Documents>;
    readonly taxonomy: Surface<Taxonomies>;
    readonly labels: Surface<DocumentLabels>;
    readonly models: Surface<PartitionModels>;
    /** Attaches a local folder, and resolves when each of its documents is searchable or has a reason why not. */
    ingest(folder: string, options?: FolderOptions): Promise<IngestSummary>;
  }
}

declare module "../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** Where containers can be attached from, by name. `HEDDLE_STORES`, as JSON. */
    readonly stores?: Stores;
    /** Models in other processes, by name. `HEDDLE_REMOTE_MODELS`, as JSON. Default: only local ones. */
    readonly models?: RemoteModels;
    /** Whether this host loads the embedding model for jobs' logs, so that they are found by meaning too. Default: false. */
    readonly embedLogs?: boolean;
  }
}

type Workers = Readonly<{ extractor: Extractor; models: LocalModels }>;

async function openRemoteModels(given: RemoteModels | undefined) {
  const settings = parseRemoteModels(given, process.env.HEDDLE_REMOTE_MODELS);
  return settings.length === 0
    ? []
    : settings.map((await import("./remote-models/remote-models.ts")).createRemoteModel);
}

/** Specs bring workers that outlast a host. */
export const documentsOn = (startWorkers: () => Workers) =>
  defineModule({
    name: "documents",
    needs: [approvalsModule, inboxModule],
    kinds: [
      document,
      documentPart,
      partAnnotation,
      learner,
      ...Object.values(termKinds),
      logVectors,
      storageBinding,
      residency,
      embedders,
      outage,
    ],
    projections: [documentsProjection, erasures, places, labelsProjection, parts, logs],
    operations: {
      mesh: {
        storage: composed(({ host, origin }: Caller<DocumentsHost>) => new Bindings(host, origin)),
        documents: composed(({ host, origin }: Caller<DocumentsHost>) => new Documents(host, origin)),
        taxonomy: composed(({ host, origin }: Caller<DocumentsHost>) => new Taxonomies(host, origin)),
        labels: composed(({ host, origin }: Caller<DocumentsHost>) => new DocumentLabels(host, origin)),
        models: composed(({ host, origin }: Caller<DocumentsHost>) => new PartitionModels(host, origin)),
        ingest: hostOnly(({ mesh }) => async (folder: string, options: FolderOptions = {}) => {
          const { name, root } = await mesh.storage.attachFolder(folder, options);
          return mesh.storage.ingest(name, { ...options, root });
        }),
      },
      storage,
      documents,
      taxonomy,
      labels,
      models,
    },
    commands: [
      ingestCommands,
      documentCommands,
      searchCommands,
      packCommands,
      labelCommands,
      taxonomyCommands,
      modelCommands,
    ],
    checks: async () => (await import("./checks.ts")).checks,
    nativeLibraries: ["onnxruntime-node", "sharp", "@napi-rs/canvas"],
    async start(kernel, options) {
      const stores = parseStores(options.stores, process.env.HEDDLE_STORES);
      const remoteModels = await openRemoteModels(options.models);
      const storage = createStorage(await realpath(kernel.data), stores);
      const workers = startWorkers();
      const given = {
        documentAccess: new DocumentAccess(kernel, (origin, scope): Promise<void> => checkPlace(host, origin, scope)),
        extractor: workers.extractor,
        storage,
        sketches: new Sketches(),
        readContent: contentReader(kernel.log),
        embedsLogs: options.isServing ?? options.embedLogs ?? false,
      };
      const host = withServices(kernel, given) as unknown as DocumentsHost;
      Object.assign(host, { models: new ModelRouter(host, workers.models, remoteModels) });
      Object.assign(host, { learning: new Learning(host) });
      Object.assign(host, { ingestion: new Ingestion(host) });
      const { ingestion, learning, models } = host;
      host.derivedNodes.set(partAnnotation, (origin, path) => {
        const annotated = annotatedBy(path);
        return annotated ? annotationNode({ host, origin }, annotated, path) : undefined;
      });
      host.derivedNodes.set(documentPart, (origin, path) => {
        const part = partAt(path);
        return part && partNode({ host, origin }, part.owner, part.index);
      });
      // Ingestion publishes a reader's failure on its document, but has no node on which to publish a search's.
      kernel.flagAlone(DISCOVERY_JOB);
      return {
        provides: { ...given, ingestion, learning, models },
        placeRights: given.documentAccess,
        typesSeen: runsSeen(kernel),
        jobs: [...ingestion.jobs, ...learning.jobs, ...models.jobs, ...ingestion.activities.map(kernel.governed)],
        processes: [...logProcesses(host), learning.process, reEmbedding(host)],
        timings: [
          {
            name: "heddle_parse_seconds",
            help: "How long documents took to be parsed on this host, with their wait for a parser.",
            buckets: [0.01, 0.05, 0.25, 1, 5, 30, 120, 600],
            timesMs$: ingestion.parseTimesMs$,
          },
        ],
        ready: () => declareEmbedders(host, !!host.dispatcher && !options.onlyJobType),
        close: () => Promise.all([workers.extractor.close(), workers.models.close()]),
      };
    },
  });

export const documentsModule = documentsOn(() => ({ extractor: createExtractor(), models: createLocalModels() }));
