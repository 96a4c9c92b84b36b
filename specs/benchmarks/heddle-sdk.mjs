// W1 to W5 on an embedded mesh with default settings.
import { openMesh } from "heddle";
import { appOf, runWorkloads } from "./heddle-app.mjs";
import { hit } from "./workloads.mjs";

const app = appOf(hit);
const mesh = await openMesh({ data: process.env.BENCH_SCRATCH, ...app });
await runWorkloads("sdk", mesh, app);
await mesh.close();
