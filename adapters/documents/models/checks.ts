import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { broken, type Check, check, inTime, ok, type Verdict, warning } from "../../doctor/check.ts";
import { freeBytesAt, inUnits, requireWritable } from "../../doctor/folders.ts";
import { isInstalled } from "../../kernel/optional-packages.ts";
import type { Settings } from "../remote-models/settings.ts";
import { embeddingModel, filesOf, gistModel, labellingModel, modelId, pictureModel, sizeInBytes } from "./catalogue.ts";
import { defaultSource, isBuilt } from "./model-cache.ts";

const TEXT_MODELS = [embeddingModel, gistModel, labellingModel];

/** The disk space needed to build a model: its download, its built files, and the models built before it. */
const FETCH_BYTES = 1.2e9;

function examineLocal(): Verdict {
  if (!isInstalled("onnxruntime-node"))
    return ok("This install runs no local models, since it lacks the optional packages.");
  const { folder } = defaultSource();
  const built = [...TEXT_MODELS, pictureModel].filter((model) => isBuilt(model, join(folder, modelId(model))));
  for (const place of built.map((model) => join(folder, modelId(model)))) {
    for (const file of readdirSync(place).map((name) => join(place, name))) {
      accessSync(file, constants.R_OK);
      if (statSync(file).size === 0)
        return broken(`${file} is empty.`, `Delete ${place}, and run heddle models fetch.`);
    }
  }
  const missing = TEXT_MODELS.filter((model) => !built.includes(model));
  if (missing.length === 0) {
    return ok(`${folder} has all the models${built.includes(pictureModel) ? "" : ", except the one for pictures"}.`);
  }
  requireWritable(folder);
  const lack = `${folder} lacks ${missing.map(({ repository }) => repository).join(", ")}`;
  if (freeBytesAt(folder) < FETCH_BYTES) {
    return broken(
      `${lack}, and has too little free space.`,
      `Free ${inUnits(FETCH_BYTES)}, or point HEDDLE_MODELS elsewhere.`,
    );
  }
  const bytes = missing.flatMap(filesOf).reduce((sum, file) => sum + sizeInBytes(file), 0);
  return warning(`${lack}. The first ingest will download ${inUnits(bytes)}.`, "Run heddle models fetch.");
}

export const checkLocalModels = (): Promise<Check> =>
  check("models", "Point HEDDLE_MODELS at a folder that this user can write, or that has the models.", examineLocal);

export const checkRemoteModel = (settings: Settings): Promise<Check> =>
  check(`model ${settings.name}`, "Start its server, or correct its entry in HEDDLE_REMOTE_MODELS.", async () => {
    const { createRemoteModel } = await import("../remote-models/remote-models.ts");
    await inTime(createRemoteModel(settings).check(new AbortController().signal));
    if (settings.region) return ok(`${settings.url} answers.`);
    return warning(`${settings.url} answers, but no partition may use it.`, "Set its region in HEDDLE_REMOTE_MODELS.");
  });
