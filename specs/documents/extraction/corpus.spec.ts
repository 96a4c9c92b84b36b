import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { shippedPacks } from "../../../adapters/documents/models/packs.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { useExtractor } from "./use-extractor.ts";

const { extract } = useExtractor();

// After a change to a make-corpus.ts, run this with HEDDLE_WRITE_CORPUS=1 to write the files anew.
test.each(shippedPacks())("the sample files of %s have the same text as their generator's output", async (pack) => {
  const { makeCorpus } = await import(packageFile("packs", pack, "make-corpus.ts"));
  for (const [path, bytes] of Object.entries<Buffer>(await makeCorpus())) {
    const file = packageFile("packs", pack, "corpus", path);
    if (process.env.HEDDLE_WRITE_CORPUS) {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, bytes);
    }
    const shipped = await readFile(file);
    if (shipped.equals(bytes)) continue;
    // Another platform may draw or compress the same document differently.
    const { text } = await extract(bytes);
    expect([path, await extract(shipped)]).toMatchObject([path, { status: "extracted", text }]);
  }
});
