import { mesh } from "../../connection.ts";
import { useAnswer } from "../../use-answer.ts";

export const useTaxonomy = (partition: string) =>
  useAnswer(() => mesh.taxonomy.get({ partition }), [partition], ["PersonRole", "MessageType", "AddressKind"]);
