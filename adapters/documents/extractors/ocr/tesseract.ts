import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import Tesseract from "tesseract.js";
import { HeddleError, messageOf } from "../../../../domain/kernel/errors.ts";
import { reportProgress } from "../pool/serve.ts";
import { type Bitmap, toPgm } from "./bitmap.ts";

const furtherLanguages = ["deu", "fra"];

const dataFolder = (language: string): string =>
  join(dirname(createRequire(import.meta.url).resolve(`@tesseract.js-data/${language}`)), "4.0.0_best_int");

async function start(): Promise<Tesseract.Worker> {
  languagesInUse = undefined;
  const loaded = ["eng"];
  const engine = await new Promise<Tesseract.Worker>((resolve, reject) => {
    // A local `langPath` keeps tesseract.js off the network. It reports a failed start only to `errorHandler`.
    const options = { langPath: dataFolder("eng"), cacheMethod: "none", errorHandler: reject };
    Tesseract.createWorker(loaded, Tesseract.OEM.LSTM_ONLY, options).then(resolve, reject);
  });
  // tesseract.js takes a single folder, but each language is a separate package. So the other languages are written
  // into its file system directly, and added to its list so that it does not look for them in that folder.
  for (const language of furtherLanguages) {
    const data = gunzipSync(await readFile(join(dataFolder(language), `${language}.traineddata.gz`)));
    await engine.FS("writeFile", [`${language}.traineddata`, data]);
    loaded.push(language);
  }
  return engine;
}

let started: Promise<Tesseract.Worker> | undefined;
let languagesInUse: string | undefined;

/** One pass of Tesseract over a bitmap, with languages such as `deu+eng` and the given values of its variables. */
export async function runTesseract(bitmap: Bitmap, languages: string, settings: object): Promise<Tesseract.Block[]> {
  started ??= start();
  const engine = await started.catch((error) => {
    started = undefined;
    throw new HeddleError("Unavailable", `Tesseract did not start: ${messageOf(error)}`);
  });
  try {
    if (languages !== languagesInUse) await engine.reinitialize(languages);
    languagesInUse = languages;
    const { data } = await engine.recognize(toPgm(bitmap), settings, { text: false, blocks: true });
    return data.blocks ?? [];
  } catch (error) {
    // After an abort, WebAssembly's memory cannot be trusted with the next file.
    started = undefined;
    await engine.terminate();
    throw error;
  } finally {
    reportProgress();
  }
}
