import { LRUCache } from "lru-cache";
import { HeddleError, hasCode, messageOf } from "../../../../domain/kernel/errors.ts";
import { requirePackages } from "../../../kernel/optional-packages.ts";
import { readSecret } from "../../../kernel/secrets.ts";
import { inByteOrder } from "../paths.ts";
import type { Store } from "../store.ts";
import type { AzureSettings, S3Settings } from "../store-settings.ts";
import { ObjectReader } from "./object-reader.ts";
import { explaining, send } from "./requests.ts";
import type { ObjectService } from "./service.ts";

const CLIENTS_MAX = 32;

const NAMES = {
  azure: {
    pattern: /^(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*$/,
    rule: "Azure takes 3 to 63 lower-case letters and digits, with single hyphens between them.",
  },
  s3: {
    // A directory bucket, whose name ends in --x-s3, lists its keys in no order.
    pattern: /^(?!.*\.\.|.*--x-s3$)[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/,
    rule: "A general-purpose bucket has 3 to 63 lower-case letters and digits, with hyphens or single dots between them.",
  },
};

/** An SDK is slow to load, so it is loaded only when its store is first used. */
async function loadSdk(settings: AzureSettings | S3Settings): Promise<(secret: string) => ObjectService> {
  if (settings.kind === "azure") {
    requirePackages("Reading from Azure", "@azure/storage-blob");
    return (await import("./azure.ts")).connectAzure.bind(null, settings);
  }
  requirePackages("Reading from S3", "@aws-sdk/client-s3");
  return (await import("./s3.ts")).connectS3.bind(null, settings);
}

/** An Azure storage account, or an S3 service. */
export function objectStore(storeName: string, settings: AzureSettings | S3Settings): Store {
  const bySecret = new LRUCache<string, ObjectService>({ max: CLIENTS_MAX });
  let sdk: ReturnType<typeof loadSdk> | undefined;

  async function connect(reference = settings.credential): Promise<ObjectService> {
    const secret = await readSecret(reference);
    sdk ??= loadSdk(settings);
    const connectWith = await sdk;
    try {
      const service = bySecret.get(secret) ?? connectWith(secret);
      bySecret.set(secret, service);
      return service;
    } catch (error) {
      const advice = error instanceof HeddleError ? ` ${messageOf(error)}` : "";
      throw new HeddleError(
        "InvalidArgument",
        `The secret ${reference} is not a valid credential for ${storeName}.${advice}`,
      );
    }
  }

  const labelOf = (name: string) => `the container ${name} in ${storeName}`;
  const open = (name: string, credential?: string) => new ObjectReader(() => connect(credential), name, labelOf(name));

  return {
    names: NAMES[settings.kind],
    open,
    check: (name, credential) => open(name, credential).check(""),

    async containers() {
      const connected = await connect();
      const names: string[] = [];
      let token: string | undefined;
      do {
        const page = await send(connected, (service, signal) => service.containers(token, signal)).catch(
          explaining(`list the containers of ${storeName}`),
        );
        names.push(...page.names);
        token = page.next;
      } while (token);
      return names.filter((name) => NAMES[settings.kind].pattern.test(name)).sort(inByteOrder);
    },

    async create(name) {
      await send(await connect(), (service, signal) => service.create(name, signal))
        .catch(explaining(`create ${labelOf(name)}`))
        .catch(async (error) => {
          // A container that exists and can be listed is enough, even if the credential may not create one.
          if (hasCode(error, "Unavailable")) throw error;
          await open(name)
            .check("")
            .catch(() => Promise.reject(error));
        });
    },
  };
}
