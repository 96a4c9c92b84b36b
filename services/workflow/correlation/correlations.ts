import { z } from "zod";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { DEFAULT_PARTITION, parseSegment } from "../../../domain/kernel/path.ts";
import { type ArtifactEvent, correlationPath, type Link } from "../../../domain/workflow/correlation/correlation.ts";
import { correlation as correlationKind } from "../../../domain/workflow/correlation/decider.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import { asJson } from "../../kernel/jobs/failures.ts";
import { type Caller, call } from "../../kernel/modules/operation.ts";
import { flag, json, partition, path, text } from "../../kernel/modules/shapes.ts";
import type { Publisher } from "./publisher.ts";

const name = text.min(1).max(2_000);

/** Each partition has its own map, so no tenant can claim another's events. */
export const linkPath = (partition: string, artifact: string): string =>
  correlationPath(parseSegment(partition, "partition"), derivedId(parseArgument(name, artifact, "An artifact's name")));

type Where = Readonly<{ /** Default: `default`. */ partition?: string | undefined }>;

export type LinkView = Link & Readonly<{ path: string }>;

/** `mesh.correlations`: tracks which job owns each external artifact, such as a pull request or a ticket. */
export const correlations = {
  /** Returns an artifact's owner and whether events are pending, or null if the artifact is unknown. */
  get: call("GET /correlations", {
    summary: "Find the job that owns an external artifact, such as a pull request",
    args: { artifact: name },
    options: { partition },
    output: z.object({ path, artifact: text, hasPending: flag }).nullable(),
    access: ({ artifact, partition = DEFAULT_PARTITION }) => ["Read", linkPath(partition, artifact)],
    method:
      ({ host }) =>
      async (artifact: string, { partition = DEFAULT_PARTITION }: Where = {}): Promise<LinkView | null> => {
        const path = linkPath(partition, artifact);
        const { state } = await host.streams.read(correlationKind, path);
        return state && { path, artifact, owner: state.owner && { ...state.owner }, hasPending: state.hasPending };
      },
  }),

  /** Sends an event to the artifact's owner, and resolves once it is durable. An event with a known id is ignored. */
  publish: call("POST /correlations/events", {
    summary: "Deliver an external artifact's event to the job that owns the artifact",
    args: { artifact: name, event: z.strictObject({ id: name.max(200), type: name, data: json.optional() }) },
    options: { partition },
    access: ({ artifact, partition = DEFAULT_PARTITION }) => ["Create", linkPath(partition, artifact)],
    isRepeatable: true,
    method:
      ({ host, origin }: Caller<{ publisher: Publisher }>) =>
      (artifact: string, given: ArtifactEvent, { partition = DEFAULT_PARTITION }: Where = {}): Promise<void> => {
        const event = { id: given.id, type: given.type, data: asJson(given.data, "An event's data") };
        return host.publisher.publish({ path: linkPath(partition, artifact), artifact, event, origin });
      },
  }),
};
