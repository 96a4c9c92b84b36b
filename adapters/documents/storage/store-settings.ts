import { z } from "zod";
import { secretReference } from "../../../domain/kernel/secret-reference.ts";
import { httpAddress, namedSettings, parseSettings } from "../../kernel/named-settings.ts";
import type { Setting } from "../../kernel/setting.ts";

const endpoint = httpAddress("credential");

const folder = z.strictObject({ kind: z.literal("folder"), path: z.string().min(1) });

const azure = z.strictObject({
  kind: z.literal("azure"),
  account: z.string().regex(/^[a-z0-9]{3,24}$/, "An account's name has 3 to 24 lower-case letters and digits."),
  endpoint: endpoint.optional(),
  credential: secretReference,
});

const s3 = z.strictObject({
  kind: z.literal("s3"),
  region: z.string().regex(/^[\w-]+$/, "Give a region, such as eu-central-1."),
  endpoint: endpoint.optional(),
  credential: secretReference,
});

const stores = namedSettings("store", z.discriminatedUnion("kind", [folder, azure, s3]));

export type AzureSettings = z.infer<typeof azure>;
export type S3Settings = z.infer<typeof s3>;
/** The settings of each store, by name. A store is a local folder, an Azure storage account or an S3 service. */
export type Stores = Readonly<z.infer<typeof stores>>;

export const STORES: Setting = {
  name: "HEDDLE_STORES",
  topic: "Documents and models",
  meaning:
    "The [stores](../storage.md#configure-stores) from which containers can be attached, as a JSON object by name.",
  option: "stores",
};

export function parseStores(given: Stores | undefined, json: string | undefined): Stores {
  const example = '{"archive": {"kind": "folder", "path": "/srv/archive"}}';
  return parseSettings(stores, given, { option: "stores", variable: STORES.name, json, example });
}
