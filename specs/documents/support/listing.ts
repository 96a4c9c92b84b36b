import type { Mesh } from "../../../adapters/sdk/index.ts";
import { all } from "../../support/installation.ts";

export const documentsOf = (mesh: Mesh, filters = {}) =>
  all((after) => mesh.documents.list({ ...filters, after, text: true }));
