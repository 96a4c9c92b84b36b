// Heddle's pool of parsers on its default settings, behind the lines that Tika.java describes. OCR is never off.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { createExtractor } from "../../../dist/adapters/documents/extractors/extractor.js";

const extractor = createExtractor();

async function textsOf(bytes) {
  const { text = "", attachments } = await extractor.extract(bytes);
  const below = await Promise.all(attachments.map((attachment) => textsOf(attachment.bytes)));
  return [text, below.flat().join(" ")];
}

for await (const line of createInterface(process.stdin)) {
  const [, ...paths] = line.split("\t");
  const results = await Promise.all(paths.map((path) => textsOf(readFileSync(path))));
  console.log(results.map((texts) => texts.join("\0").replaceAll("\n", " ")).join("\n"));
}
await extractor.close();
