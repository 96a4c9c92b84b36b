import { realpath } from "node:fs/promises";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { HostOptions } from "../../../services/kernel/modules/options.ts";
import { readSetting } from "../../kernel/setting.ts";
import { createStorage } from "./storage.ts";
import { parseStores, STORES, type Stores } from "./store-settings.ts";

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** The stores from which containers can be attached, by name. Default: the JSON in `HEDDLE_STORES`. */
    readonly stores?: Stores;
  }
}

const storesOf = ({ stores }: HostOptions) => parseStores(stores, readSetting(STORES));

/** Reads local folders, and the containers of the stores that the host is configured with. */
export const storesModule = defineModule({
  name: "stores",
  checkOptions: storesOf,
  start: async ({ data }, options) => ({
    provides: { storage: createStorage(await realpath(data), storesOf(options)) },
  }),
});
