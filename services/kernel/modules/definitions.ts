import type { AnyAggregate } from "../../../domain/kernel/aggregate/definition.ts";
import type { NodeType } from "../../../domain/kernel/node/node-type.ts";
import type { AnyProjection } from "../../../domain/kernel/projection/definition.ts";
import type { JobDefinition } from "../jobs/definition.ts";
import type { ProcessDefinition } from "../process-definitions/definition.ts";

/** The definitions that you can pass either in a module or directly to `openMesh`. */
export interface Definitions {
  /** Node types that untyped handles may write. */
  readonly types?: readonly NodeType[];
  /** The job types that this host runs. Pass the same ones after a restart, and their jobs resume. */
  readonly jobs?: readonly JobDefinition[];
  /** The aggregates whose commands this host handles. Create them with `defineAggregate`. */
  readonly aggregates?: readonly AnyAggregate[];
  /** The process managers that this host runs. Create them with `defineProcess`. */
  readonly processes?: readonly ProcessDefinition[];
  /** The projections that this host keeps up to date. Create them with `defineProjection`. */
  readonly projections?: readonly AnyProjection[];
}
