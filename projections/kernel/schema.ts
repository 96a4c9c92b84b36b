import { jobs } from "./jobs.ts";
import { nodes } from "./nodes.ts";
import type { Projection } from "./projection.ts";
import { type Statement, statement } from "./sql.ts";

export const KERNEL_PROJECTIONS: readonly Projection[] = [nodes, jobs];

/** Increase this when a table or a fold changes. Each version has its own generation of tables. */
export const READ_MODEL_VERSION = 14;

export const createSchema = (projections: readonly Projection[]): readonly Statement[] =>
  ["create extension if not exists vector", "create schema heddle", ...projections.flatMap(({ tables }) => tables)].map(
    (text) => statement(text),
  );
