// Ingests a folder of documents, and searches them by meaning.
//
//   npx jiti examples/ingest-and-search.ts packs/generic/corpus "furniture that arrived broken"
import { openMesh } from "heddle";

const [folder, query] = process.argv.slice(2);
if (!folder || !query) throw new Error("Pass a folder and a search query as arguments.");

const mesh = await openMesh({ data: ".heddle-examples/search" });

// A second run parses nothing, because a document is identified by the hash of its bytes.
const { documents, parsed } = await mesh.ingest(folder);
console.log(`${documents} documents, ${parsed} parsed now`);

for (const hit of await mesh.documents.search(query, { limit: 3 })) {
  const { messageType, persons } = await mesh.documents.get(hit.node);
  console.log(`\n${hit.paths.join(", ")} (${messageType})\n  ${hit.snippet}`);
  for (const { name, role } of persons) console.log(`  ${role}: ${name}`);
}

await mesh.close();
