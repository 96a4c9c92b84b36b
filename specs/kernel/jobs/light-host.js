// Runs a job that logs, lists it, and prints the processes that it started and the native add-ons that it loaded.
import { subscribe } from "node:diagnostics_channel";
import { defineJob, openMesh } from "heddle";

let processes = 0;
subscribe("child_process", () => processes++);

const greet = defineJob("greet").run((job) => job.log("hello"));
const mesh = await openMesh({ jobs: [greet] });
await (await mesh.jobs.enqueue(greet)).result();
await mesh.jobs.list();
const addOns = process.report.getReport().sharedObjects.filter((file) => file.endsWith(".node"));
await mesh.close();
console.log(JSON.stringify({ processes, addOns }));
