import { defineJob, z } from "heddle";

const greet = defineJob("greet")
  .input(z.string())
  .run(async (job, name: string) => {
    job.log(`Waiting to greet ${name}.`);
    const greeting = await job.waitForAny("go", [{ signal: "go" }]);
    return `${greeting?.value}, ${name}`;
  });

export default { jobs: [greet] };
