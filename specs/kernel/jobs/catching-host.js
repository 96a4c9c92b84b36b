// With "first", parks a job for each case after its step has failed. With "second", resumes them in a new process.
// Prints what each handler observed about its error, or why its job failed.
import { setTimeout as sleep } from "node:timers/promises";
import { inherits, inspect } from "node:util";
import { defineJob, openMesh, z } from "heddle";

class PaymentError extends Error {
  get advice() {
    return "Try another card.";
  }
}
class CardDeclined extends PaymentError {
  limit = 100;
}
class OutOfStock extends Error {}
function OldStyle() {}
inherits(OldStyle, Error);

const raise = (error) => () => Promise.reject(error);
const declined = raise(new CardDeclined("no"));

const cases = {
  own: [declined, (e) => [e instanceof OutOfStock, e instanceof Error, e instanceof CardDeclined, e.limit, e.advice]],
  ancestor: [declined, (e) => [e instanceof PaymentError, e.advice, e instanceof CardDeclined]],
  logged: [declined, (e) => [inspect(e).includes("no"), String(e), e.constructor.name, { ...e }]],
  cause: [raise(new Error("outer", { cause: new OutOfStock() })), (e) => e.cause instanceof OutOfStock],
  zod: [
    () => z.string().parse(1),
    (e) => [e instanceof z.ZodError, e instanceof Error, e.issues, e.flatten(), e.message],
  ],
  aggregate: [
    () => Promise.any([declined()]),
    (e) => [e instanceof AggregateError, e.errors[0] instanceof CardDeclined],
  ],
  dom: [() => AbortSignal.abort().throwIfAborted(), (e) => [e instanceof DOMException, e.name, e.code, e.message]],
  node: [() => Buffer.alloc(-1), (e) => [e instanceof RangeError, e.code, String(e)]],
  field: [raise(Object.assign(new Error("no"), { at: new Date(0) })), (e) => e.at !== undefined],
  getter: [declined, (e) => e.advice],
  oldStyle: [raise(new OldStyle()), (e) => e instanceof OldStyle],
};

const isFirst = process.argv[2] === "first";
const seen = {};
const catching = defineJob("catching")
  .input(z.string())
  .run(async (job, name) => {
    const [work, examine] = cases[name];
    const error = await job.step("try", isFirst ? work : () => "ran again").catch((caught) => caught);
    await job.step("go on", () => {});
    seen[name] = examine(error);
    await job.waitForAny("go", [{ signal: "go" }]);
  });

const mesh = await openMesh({ jobs: [catching] });
for (const name of Object.keys(cases)) {
  const handle = await mesh.jobs.enqueue(catching, name, { id: name });
  if (isFirst) while (!["parked", "failed"].includes((await handle.get()).status)) await sleep(5);
  else {
    await handle.signal("go");
    await handle.result().catch(({ message }) => Object.assign(seen, { [name]: message }));
  }
}
await mesh.close();
console.log(JSON.stringify(seen));
