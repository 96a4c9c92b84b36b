import { text } from "node:stream/consumers";
import { hasCode, messageOf } from "../../../domain/kernel/public.ts";
import { LOAD_MS_MAX, loadSchema } from "./load.ts";

// Loads compiled code in a separate process before any host does, and prints any error.
try {
  loadSchema(await text(process.stdin));
} catch (error) {
  const hasOverrun = hasCode(error, "ERR_SCRIPT_EXECUTION_TIMEOUT");
  if (hasOverrun) process.stderr.write(`it took more than ${LOAD_MS_MAX} ms`);
  else process.stdout.write(messageOf(error) || "It threw an error.");
  process.exitCode = hasOverrun ? 1 : 0;
}
