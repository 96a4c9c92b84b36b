import type { Located } from "../../domain/document/location.ts";
import { idOf } from "../../domain/path.ts";
import type { Whereabouts } from "../../projections/document-queries.ts";

export const locate = (node: string, { files, parents }: Whereabouts): Located => ({
  sha256: idOf(node),
  node,
  paths: files,
  attachedTo: parents.map(({ document, files, name }) => ({ sha256: idOf(document), paths: files, name })),
});
