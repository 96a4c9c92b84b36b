import { recordAsking, spansAround } from "../../kernel/access/asking.ts";
import type { Caller } from "../../kernel/nodes/writing.ts";
/** Among the documents at or below a path, or else among all. */
export const recordAskingForDocuments = (caller: Caller, root?: string): Promise<void> =>
  recordAsking(caller, { spans: spansAround(root), folder: "_Ingest", nodeTypes: ["Document"] });
