// Two people edit a supplier. The history shows who changed its bank account, what it was before, and that nobody
// has tampered with the record.
//
//   npx jiti examples/who-changed-what.ts
import { defineNodeType, openMesh, z } from "heddle";

const Supplier = defineNodeType("Supplier", z.object({ account: z.string(), daysToPay: z.number() }));
const path = "default/suppliers/redwing";

const mesh = await openMesh({ data: `.heddle-examples/audit-${Date.now()}`, types: [Supplier] });
await mesh.node(Supplier, path).create({ account: "CH93 0076", daysToPay: 30 });
for (const clerk of ["ana", "ben"]) {
  await mesh.access.createUser(clerk);
  await mesh.access.grant(path, clerk, "Editor");
}

// An auditor keeps this digest somewhere that the log's admins cannot change it.
const { digest } = await mesh.audit.verify();

await mesh.as("ana").node(Supplier, path).mergePatch({ daysToPay: 14 });
await mesh.as("ben").node(Supplier, path).mergePatch({ account: "LT12 1000" });

const [creation, ...edits] = (await mesh.audit.changes(path)).items;
console.log(`${creation?.actor} created the supplier`);
for (const { actor, changes } of edits) {
  for (const { at, before, after } of changes) console.log(`${actor} changed ${at} from ${before} to ${after}`);
}

const original = await mesh.audit.stateAt(path, { revision: 0 });
console.log("At first it was", original?.content);

const { ok } = await mesh.audit.verify(digest);
console.log(ok ? "The history is intact" : "The history has been tampered with");

await mesh.close();
