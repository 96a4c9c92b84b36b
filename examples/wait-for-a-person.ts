// An expense claim waits for its approver. The host stops in the meantime, and no work is lost or done twice.
//
//   npx jiti examples/wait-for-a-person.ts
import { defineJob, openMesh, z } from "heddle";
import { filter, firstValueFrom } from "rxjs";

const settleClaim = defineJob("settle-claim")
  .input(z.object({ claimant: z.string(), receipts: z.array(z.number()) }))
  .run(async (job, { claimant, receipts }) => {
    // After a wait the job runs again from the top, and a finished step returns its stored result.
    const total = await job.step("add up", () => {
      console.log(`Adding up ${receipts.length} receipts`);
      return receipts.reduce((sum, amount) => sum + amount, 0);
    });

    const question = `May ${claimant} have ${total} euros?`;
    const isApproved = await job.ask("approval", { to: "ana", question, answer: z.boolean() });
    if (!isApproved) return "Turned down";

    // Pass the step's idempotencyKey to a real bank, so that a crash at this point cannot cause a second payment.
    return job.step("pay", () => `Paid ${total} euros to ${claimant}`);
  });

const data = `.heddle-examples/claim-${Date.now()}`;
const startHost = () => openMesh({ data, jobs: [settleClaim] });

const monday = await startHost();
await monday.access.createUser("ana");
const claim = await monday.jobs.enqueue(settleClaim, { claimant: "Ben", receipts: [120, 45, 15] });
await firstValueFrom(claim.changes$.pipe(filter(({ status }) => status === "parked")));
await monday.close();
console.log("The claim is waiting, and the host has stopped");

const friday = await startHost();
const { inbox } = friday.as("ana");
for (const item of (await inbox.list()).items) {
  if (item.kind !== "question") continue;
  console.log(`Ana is asked: ${item.question}`);
  await inbox.answer(item.path, true);
}
console.log(await friday.jobs.at(claim.path).result());
await friday.close();
