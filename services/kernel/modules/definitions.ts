import type { AnyAggregate } from "../../../domain/kernel/aggregate/definition.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import type { AnyProjection } from "../../../domain/kernel/projection/definition.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import type { ProcessDefinition } from "../process-definitions/definition.ts";

/** What a host can be given either in a module or by itself. */
export interface Definitions {
  /** Node types that untyped handles may write. */
  readonly types?: readonly NodeType[];
  /** The job types that this host runs. Pass the same ones after a restart, and their jobs resume. */
  readonly jobs?: readonly JobDefinition[];
  readonly aggregates?: readonly AnyAggregate[];
  readonly processes?: readonly ProcessDefinition[];
  readonly projections?: readonly AnyProjection[];
}
