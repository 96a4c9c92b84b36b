// A host that dies in the second step of its job, as under kill -9.
import { defineJob, openMesh } from "heddle";

const transfer = defineJob("transfer").run(async (job) => {
  await job.step("debit", () => "debited before the crash");
  await job.step("credit", ({ idempotencyKey }) => {
    process.stdout.write(idempotencyKey, () => process.kill(process.pid, "SIGKILL"));
    return new Promise(() => {});
  });
});

const mesh = await openMesh({ jobs: [transfer] });
await mesh.jobs.enqueue(transfer, undefined, { id: "1" });
