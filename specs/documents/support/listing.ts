import type { Mesh } from "../../../adapters/sdk/index.ts";
import { all } from "../../support/installation.ts";

export const documentsOf = (mesh: Mesh) => all((after) => mesh.documents.list({ after, text: true }));
