// What the rules of a module may import of the workflow group.

export type { ArtifactEvent } from "./correlation/correlation.ts";
export { isQuestion } from "./question/question.ts";
