import { recordAsking, spansAround } from "../../kernel/access/asking.ts";
import type { Caller } from "../../kernel/nodes/writing.ts";
/** Notes in a job's read record that it has queried the documents at or below `root`, or all documents. */
export const recordAskingForDocuments = (caller: Caller, root?: string): Promise<void> =>
  recordAsking(caller, { spans: spansAround(root), folder: "_Ingest", nodeTypes: ["Document"] });
