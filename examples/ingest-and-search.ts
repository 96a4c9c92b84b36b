// Reads a folder of documents, and finds one of them by what it means.
//
//   npx jiti examples/ingest-and-search.ts packs/generic/corpus "furniture that arrived broken"
import { openMesh } from "heddle";

const [folder, query] = process.argv.slice(2);
if (!folder || !query) throw new Error("Name a folder, and what to look for in it.");

const mesh = await openMesh({ data: ".heddle-examples/search" });

// Run this twice, and the second time parses nothing: a document is known by its bytes.
const { documents, parsed } = await mesh.ingest(folder);
console.log(`${documents} documents, ${parsed} parsed now`);

for (const hit of await mesh.documents.search(query, { limit: 3 })) {
  const { messageType, persons } = await mesh.documents.get(hit.node);
  console.log(`\n${hit.paths.join(", ")} (${messageType})\n  ${hit.snippet}`);
  for (const { name, role } of persons) console.log(`  ${role}: ${name}`);
}

await mesh.close();
