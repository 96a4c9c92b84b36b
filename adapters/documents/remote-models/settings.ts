import { z } from "zod";
import { regionSchema } from "../../../domain/documents/models/residency.ts";
import { secretReference } from "../../../domain/kernel/secret-reference.ts";
import { httpAddress, namedSettings, parseSettings } from "../../kernel/named-settings.ts";
import type { Setting } from "../../kernel/setting.ts";

/** The Zod shape of the settings that all remote endpoints share: `url`, `region` and `apiKey`. */
export const endpointShape = {
  url: httpAddress("apiKey"),
  /** The region in which the server runs. Without one, no partition uses the model. */
  region: regionSchema.optional(),
  apiKey: secretReference.optional(),
};

const remote = z.strictObject({ ...endpointShape, timeoutMs: z.int32().positive().default(120_000) });
const openAi = remote.extend({ model: z.string().min(1) });

const remoteModels = namedSettings(
  "model",
  z.discriminatedUnion("kind", [
    remote.extend({ kind: z.literal("heddle") }),
    remote.extend({ kind: z.literal("ner") }),
    openAi.extend({
      kind: z.literal("embeddings"),
      queryPrefix: z.string().default(""),
      documentPrefix: z.string().default(""),
    }),
    openAi.extend({ kind: z.literal("chat") }),
    openAi.extend({ kind: z.literal("vision") }),
  ]),
);

/** Remote models by name. For each kind, a partition uses the first model that its residency allows. */
export type RemoteModels = Readonly<z.input<typeof remoteModels>>;

export type Settings = z.output<typeof remoteModels>[string] & Readonly<{ name: string }>;
export type SettingsOf<Kind extends Settings["kind"]> = Extract<Settings, { kind: Kind }>;

export const REMOTE_MODELS: Setting = {
  name: "HEDDLE_REMOTE_MODELS",
  topic: "Documents and models",
  meaning: "The [remote models](../remote-models.md#add-a-model), as a JSON object by name.",
  details: "Give every host and command of an installation the same value.",
  default: "only local models are used",
  option: "models",
};

export function parseRemoteModels(given: RemoteModels | undefined, json: string | undefined): readonly Settings[] {
  const example = '{"gpu": {"kind": "chat", "url": "http://gpu:8080/v1", "model": "qwen3", "region": "eu"}}';
  const all = parseSettings(remoteModels, given, { option: "models", variable: REMOTE_MODELS.name, json, example });
  return Object.entries(all).map(([name, settings]) => ({ name, ...settings }));
}
