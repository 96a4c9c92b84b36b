import {
  DEFAULT_RESIDENCY,
  fits,
  type Residency,
  residency,
  residencyPath,
} from "../../../domain/documents/models/residency.ts";
import { HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";
import { partitionOf } from "../../../domain/kernel/path.ts";
import type { Meaning } from "../../../projections/documents/search.ts";
import type { JobContext } from "../../kernel/jobs/context.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { LearnedHeads, LocalModels } from "../ports/learning.ts";
import { type Ask, type Models, REMOTE_KINDS, type RemoteModel } from "../ports/models.ts";
import { Outages } from "./outages.ts";

/** The reason why a model is down, or undefined if it works. */
const faultOf = (remote: RemoteModel, signal?: AbortSignal): Promise<string | undefined> =>
  remote.check(signal).then(
    () => undefined,
    (error) => `The model ${remote.name} is down: ${messageOf(error)}`,
  );

/** If a request fails but the model still answers a trivial one, the model is not down and the request was at fault. */
const asking =
  (remote: RemoteModel, signal: AbortSignal | undefined, whenDown: (reason: string) => Promise<Error>): Ask =>
  (request) =>
    request(signal).catch(async (error) => {
      if (hasCode(error, "InvalidArgument")) throw error;
      const fault = await faultOf(remote, signal);
      signal?.throwIfAborted();
      if (fault) throw await whenDown(fault);
      throw new HeddleError("Unavailable", `The model ${remote.name} failed: ${messageOf(error)}`);
    });

const atOnce = (remote: RemoteModel): Ask =>
  asking(remote, undefined, async (reason) => new HeddleError("Unavailable", reason));

/** Picks the first model of each kind that all these residencies allow. */
const choose = (remotes: readonly RemoteModel[], residencies: readonly Residency[]): readonly RemoteModel[] =>
  REMOTE_KINDS.flatMap(
    (kind) => remotes.find((one) => one.kind === kind && residencies.every((each) => fits(one.region, each))) ?? [],
  );

/**
 * `host.models`, through which all remote models are reached. Get the models again for each piece of work, so that a
 * change of residency applies from the next piece on.
 */
export class ModelRouter {
  /** The models that run on this host, and so fit any residency. */
  readonly local: LocalModels;
  readonly remotes: readonly RemoteModel[];
  readonly outages: Outages;
  readonly #host: Kernel;

  constructor(host: Kernel, local: LocalModels, remotes: readonly RemoteModel[]) {
    this.#host = host;
    this.local = local;
    this.remotes = remotes;
    this.outages = new Outages(host, async (partition, model, signal) => {
      const remote = (await this.remotesOf(partition)).find(({ name }) => name === model);
      return remote !== undefined && (await faultOf(remote, signal)) !== undefined;
    });
  }

  /** The settings that, together with its residency, decide which model embeds a partition. */
  get embedders(): readonly string[] {
    return this.remotes
      .filter(({ kind, region }) => kind === "embeddings" && region !== undefined)
      .map((one) => `${this.#compose([one]).embeddingModel} in ${one.region}`);
  }

  async residencyOf(partition: string): Promise<Residency> {
    return (await this.#host.streams.read(residency, residencyPath(partition))).state ?? DEFAULT_RESIDENCY;
  }

  /** The remote models that serve a partition. */
  async remotesOf(partition: string): Promise<readonly RemoteModel[]> {
    return this.remotes.length === 0 ? [] : choose(this.remotes, [await this.residencyOf(partition)]);
  }

  /** The models for a caller who waits for the answer. A model that is down rejects with `Unavailable`. */
  async of(partition: string): Promise<Models> {
    return this.#compose(await this.remotesOf(partition));
  }

  /**
   * The models for a job, which parks if one is down. `partition` defaults to the job's own. Learned heads always run
   * on this host.
   */
  async inJob(job: JobContext, partition = partitionOf(job.path), learned?: LearnedHeads): Promise<Models> {
    const remotes = (await this.remotesOf(partition)).filter(({ kind }) => !learned || kind !== "heddle");
    return this.#compose(
      remotes,
      (remote) => {
        const ask = asking(remote, job.signal, (reason) => this.outages.report(job, partition, remote.name, reason));
        return async (request) => {
          await this.outages.blockIfDown(job, partition, remote.name);
          return ask(request);
        };
      },
      learned && this.local.withHeads(learned),
    );
  }

  /**
   * Embeds a query for each partition that a search covers. The query goes only to models that all of those partitions
   * allow. A partition whose vectors come from any other model gets no query vector.
   */
  meaningsOf(query: string): (partitions: readonly string[]) => Promise<readonly (Meaning | undefined)[]> {
    const meanings = new Map<string, Promise<Meaning>>();
    const meaningBy = (models: Models): Promise<Meaning> => {
      const model = models.embeddingModel;
      const meaning = meanings.get(model) ?? models.embedQuery(query).then((vector) => ({ vector, model }));
      meanings.set(model, meaning);
      return meaning;
    };
    // Without remote models there is no choice, so embedding can start while the caller finds the partitions.
    if (this.remotes.length === 0) meaningBy(this.local).catch(() => {});
    return async (partitions) => {
      if (this.remotes.length === 0) return Promise.all(partitions.map(() => meaningBy(this.local)));
      const residencies = await Promise.all(partitions.map((partition) => this.residencyOf(partition)));
      const allowed = this.remotes.filter(({ region }) => residencies.every((each) => fits(region, each)));
      const services = choose(allowed, []).filter(({ kind }) => kind === "heddle");
      const embedders = allowed.filter(({ kind }) => kind === "embeddings").map((one) => [one]);
      const candidates = [services, ...embedders].map((remotes) => this.#compose(remotes));
      return Promise.all(
        residencies.map((own) => {
          const { embeddingModel } = this.#compose(choose(this.remotes, [own]));
          const models = candidates.find((one) => one.embeddingModel === embeddingModel);
          return models && meaningBy(models);
        }),
      );
    };
  }

  #compose(remotes: readonly RemoteModel[], askOf = atOnce, local: Models = this.local): Models {
    return remotes.reduce((models, remote) => remote.over(models, askOf(remote)), local);
  }
}
