// The program and files of the stored fixture with denials. Only add to it, because the fixture's parked jobs resume in
// it.
import { defineJob, defineNodeType, z } from "../../adapters/sdk/index.ts";
import { mailOf } from "../documents/support/documents.ts";

export const Salary = defineNodeType("Salary", z.object({ text: z.string() }));

export const report = defineJob("report").run(async (job) => {
  const { text } = await job.step("read", async () => (await job.mesh.node(Salary, "acme/payroll/ida").get()).content);
  await job.waitForAny("go", [{ signal: "go" }]);
  return text;
});

export const FILES = {
  "acme/menu.txt": "The canteen serves soup.",
  "acme/review.txt": "The first review of the oboe player.",
  "acme/private.eml": mailOf({
    text: "About the bassoon.",
    attachments: [{ name: "diagnosis.txt", bytes: Buffer.from("The diagnosis of the clarinet player.") }],
  }),
};

export const optionsFor = (store: string) =>
  ({ types: [Salary], jobs: [report], stores: { share: { kind: "folder", path: store } } }) as const;
