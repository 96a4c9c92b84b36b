import { isStorableText } from "../../domain/kernel/json.ts";
import { path, text, texts } from "../kernel/modules/shapes.ts";

export const documentName = text
  .refine(isStorableText, "It holds NUL or broken Unicode.")
  .describe("The document's node path, its SHA-256, or the path of its file in the container.");

export const located = { sha256: text, node: path, paths: texts };
