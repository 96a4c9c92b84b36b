import { documents } from "./documents.ts";
import { erasures } from "./erasures.ts";
import { inbox } from "./inbox.ts";
import { jobs } from "./jobs.ts";
import { labels } from "./labels.ts";
import { logs } from "./logs.ts";
import { nodes } from "./nodes.ts";
import { parts } from "./parts.ts";
import { places } from "./places.ts";
import type { Projection } from "./projection.ts";
import { type Statement, statement } from "./sql.ts";

export const projections: readonly Projection[] = [
  nodes,
  jobs,
  inbox,
  documents,
  erasures,
  places,
  labels,
  parts,
  logs,
];

/** Raise it when a table or a fold changes. Each version has a generation of tables of its own. */
export const READ_MODEL_VERSION = 12;

export const createSchema: readonly Statement[] = [
  "create extension if not exists vector",
  "create schema heddle",
  ...projections.flatMap(({ tables }) => tables),
].map((text) => statement(text));
