import { outage } from "../../../domain/documents/models/outage.ts";
import { residency } from "../../../domain/documents/models/residency.ts";
import { ModelRouter } from "../../../services/documents/models/router.ts";
import type { LocalModels } from "../../../services/documents/ports/learning.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import type { HostOptions } from "../../../services/kernel/modules/options.ts";
import { readSetting } from "../../kernel/setting.ts";
import { parseRemoteModels, REMOTE_MODELS, type RemoteModels } from "../remote-models/settings.ts";
import { createLocalModels } from "./local-models.ts";

declare module "../../../services/kernel/modules/options.ts" {
  interface HostOptions {
    /** Remote models by name. Default: the JSON in `HEDDLE_REMOTE_MODELS`, or else local models only. */
    readonly models?: RemoteModels;
    /**
     * Models to use instead of the host's own, for specs that share them between hosts. The caller must close them.
     * @internal
     */
    readonly localModels?: LocalModels;
  }
}

const settingsOf = ({ models }: HostOptions) => parseRemoteModels(models, readSetting(REMOTE_MODELS));

async function openRemoteModels(options: HostOptions) {
  const settings = settingsOf(options);
  return settings.length === 0
    ? []
    : settings.map((await import("../remote-models/remote-models.ts")).createRemoteModel);
}

/** Gives each partition the local and remote models that its residency allows. */
export const modelRouterModule = defineModule({
  name: "model-router",
  kinds: [residency, outage],
  nativeLibraries: ["onnxruntime-node"],
  checkOptions: settingsOf,
  async start(kernel, options) {
    const given = options.localModels;
    const remoteModels = await openRemoteModels(options);
    const models = new ModelRouter(kernel, given ?? createLocalModels(), remoteModels);
    return { provides: { models }, jobs: [models.outages.job], close: () => given ?? models.local.close() };
  },
});
