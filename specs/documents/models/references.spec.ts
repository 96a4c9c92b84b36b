import { execFile } from "node:child_process";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { Tokenizer } from "@huggingface/tokenizers";
import { embeddingModel, gistModel, labellingModel } from "../../../adapters/documents/models/catalogue.ts";
import { download } from "../../../adapters/documents/models/download.ts";
import { defaultSource, ensureModel } from "../../../adapters/documents/models/model-cache.ts";
import { ModelPool } from "../../../adapters/documents/models/model-pool.ts";
import { compactVocabulary, createTokenizer } from "../../../adapters/documents/models/tokenizer.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";

const source = { ...defaultSource(), signal: new AbortController().signal, onProgress: () => {} };
const pool = new ModelPool({}, 1);
afterAll(() => pool.close());

const whole = (name, bytes, sha256) => ({ name, byteRanges: [[0, bytes]], sha256 });

async function referenceFile({ repository, revision }, file) {
  await mkdir(join(source.folder, "references"), { recursive: true });
  const path = join(source.folder, "references", file.sha256);
  await download({ ...source, url: `${source.endpoint}/${repository}/resolve/${revision}/${file.name}`, file, path });
  return path;
}

test("a graph built from a checkpoint gives the states of the published float32 export", async () => {
  const checkpoint = {
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    layers: 6,
    attentionHeads: 12,
    weights: whole("model.safetensors", 90_277_016, "0da709db96363c186536cc966836c61fc79b52b33ef3c8beba60c0dfb99a0a08"),
    tokenizer: whole("tokenizer.json", 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
  };
  const built = await ensureModel(checkpoint, {
    ...source,
    folder: join(source.folder, "references"),
    build: (order) => pool.run("build", order),
  });
  const published = await referenceFile(
    { repository: "Xenova/all-MiniLM-L6-v2", revision: "751bff37182d3f1213fa05d7196b954e230abad9" },
    whole("onnx/model.onnx", 90_387_606, "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"),
  );
  const sentence =
    "the heddle lifts every second warp thread, so that the shuttle can pass from one edge to the other.";
  const script = packageFile("specs", "documents", "models", "compare-graph.mjs");
  const cosines = JSON.parse(
    (await promisify(execFile)(process.execPath, [script, built, published, sentence])).stdout,
  );

  expect(cosines.length).toBeGreaterThan(20);
  expect(Math.min(...cosines)).toBeGreaterThan(0.95);
  expect(cosines.reduce((sum, cosine) => sum + cosine) / cosines.length).toBeGreaterThan(0.98);
});

test.each([embeddingModel, gistModel, labellingModel])(
  "words split as Hugging Face splits them for $repository",
  async (model) => {
    const json = await readFile(await referenceFile(model, model.tokenizer), "utf8");
    const [ours, theirs] = [createTokenizer(compactVocabulary(json)), new Tokenizer(JSON.parse(json), {})];
    const prose = await Promise.all(
      ["en", "de", "fr"].map((code) =>
        readFile(packageFile("packs", "generic", "examples", `prose-${code}.txt`), "utf8"),
      ),
    );
    const words = new Set(`${prose.join(" ")} 東京都 Москва القاهرة ﬁnance 1.234,56€ constructor`.match(/[^\s{}=]+/g));

    const differing = [...words].filter(
      (word) => ours.pieces(word).join() !== theirs.encode(word, { add_special_tokens: false }).ids.join(),
    );
    expect(differing).toEqual([]);
  },
);
