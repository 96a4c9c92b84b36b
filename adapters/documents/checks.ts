import { hasCode, messageOf } from "../../domain/kernel/errors.ts";
import { broken, type Check, type Checks, check, inTime, ok, warning } from "../doctor/check.ts";
import { readSetting } from "../kernel/setting.ts";
import { checkLocalModels, checkRemoteModel } from "./models/checks.ts";
import { parseRemoteModels, REMOTE_MODELS } from "./remote-models/settings.ts";
import { parseStores, STORES, type Stores } from "./storage/store-settings.ts";

const checkStore = (name: string, stores: Stores, data: string): Promise<Check> =>
  check(`store ${name}`, "Correct its entry in HEDDLE_STORES, or the secret that it names.", async () => {
    const { createStorage } = await import("./storage/storage.ts");
    try {
      return ok(
        `Its containers can be listed: ${(await inTime(createStorage(data, stores).containers(name))).length}.`,
      );
    } catch (error) {
      if (!hasCode(error, "AccessDenied")) throw error;
      return warning(messageOf(error), "Replace the credential, unless it is meant for single containers only.");
    }
  });

/** Invalid settings are reported as one broken check, and the other checks still run. */
async function checkEach<Settings>(
  name: string,
  read: () => Settings,
  checksOf: (settings: Settings) => readonly Promise<Check>[],
): Promise<readonly Check[]> {
  try {
    return await Promise.all(checksOf(read()));
  } catch (error) {
    return [{ check: name, ...broken(messageOf(error), "Correct the setting that the message names.") }];
  }
}

export const checks: Checks = ({ options, data }) => [
  checkLocalModels(),
  checkEach(
    "remote models",
    () => parseRemoteModels(options.models, readSetting(REMOTE_MODELS)),
    (models) => models.map(checkRemoteModel),
  ),
  checkEach(
    "stores",
    () => parseStores(options.stores, readSetting(STORES)),
    (stores) => Object.keys(stores).map((name) => checkStore(name, stores, data)),
  ),
];
