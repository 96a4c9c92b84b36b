// The program whose data the stored fixtures hold. Only add to it, because the fixtures' parked jobs resume in it.
import { defineJob, defineNodeType, z } from "../../adapters/sdk/index.ts";

export const Order = defineNodeType("Order", z.object({ item: z.string(), notes: z.array(z.string()) }));

/** The first step returns a different result each time it runs, so a repeat would show. */
export const ship = defineJob("ship")
  .input(z.string())
  .on(Order.created(), ({ path }) => path)
  .run(async (job) => {
    const parcel = await job.step("pack", () => crypto.randomUUID());
    job.log(`Packed ${parcel}. `.repeat(40));
    await job.own("carrier/1");
    const street = await job.ask("street", { to: "ana", question: "Which street?", answer: z.string() });
    return { parcel, street };
  });

export const awaitGo = defineJob("await-go").run((job) => job.waitForAny("go", [{ signal: "go" }]));
