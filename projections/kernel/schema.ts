import { documents } from "../documents/documents.ts";
import { labels } from "../documents/labels.ts";
import { logs } from "../documents/logs.ts";
import { parts } from "../documents/parts.ts";
import { places } from "../documents/places.ts";
import { inbox } from "../workflow/inbox.ts";
import { jobs } from "./jobs.ts";
import { nodes } from "./nodes.ts";
import type { Projection } from "./projection.ts";
import { type Statement, statement } from "./sql.ts";

export const projections: readonly Projection[] = [nodes, jobs, inbox, documents, places, labels, parts, logs];

/** Raise it when a table or a fold changes. Each version has a generation of tables of its own. */
export const READ_MODEL_VERSION = 11;

export const createSchema: readonly Statement[] = [
  "create extension if not exists vector",
  "create schema heddle",
  ...projections.flatMap(({ tables }) => tables),
].map((text) => statement(text));
