import type { Extractor } from "../../../services/documents/ports/extractor.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { createExtractor } from "./extractor.ts";

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /**
     * An extractor to use instead of the host's own, for specs that share one between hosts. The caller must close it.
     * @internal
     */
    readonly extractor?: Extractor;
  }
}

/** The parsers, which run in processes of their own. */
export const extractorModule = defineModule({
  name: "extractor",
  start(_, { extractor: given }) {
    const extractor = given ?? createExtractor();
    return { provides: { extractor }, close: () => given ?? extractor.close() };
  },
});
