import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { packageFile } from "../../adapters/package-files.ts";
import { genericCorpus } from "../support/generic-corpus.ts";
import { useExtractor } from "./use-extractor.ts";

const { extract } = useExtractor();

// After a change to generic-corpus.ts, run this with HEDDLE_WRITE_CORPUS=1 to write the files anew.
test("the generic pack's sample files are readable, and say what their generator says", async () => {
  for (const [path, bytes] of Object.entries(await genericCorpus())) {
    const file = packageFile("packs", "generic", "corpus", path);
    if (process.env.HEDDLE_WRITE_CORPUS) {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, bytes);
    }
    const { text } = await extract(bytes);
    expect([path, await extract(await readFile(file))]).toMatchObject([path, { status: "extracted", text }]);
  }
});
