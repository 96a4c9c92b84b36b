import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { dataFolder } from "../../support/installation.ts";

test("after a restart, a caught error behaves the same, or the job fails and says what could not be restored", async () => {
  const env = { ...process.env, HEDDLE_DATA: dataFolder() };
  const host = packageFile("specs/kernel/jobs/catching-host.js");
  const run = async (life) => JSON.parse((await promisify(execFile)(process.execPath, [host, life], { env })).stdout);
  const first = await run("first");
  expect(first).toMatchObject({ own: [false, true, true, 100, "Try another card."], aggregate: [true, true] });
  expect(await run("second")).toEqual({
    ...first,
    field: expect.stringMatching(/error of "try" for "at".*Change the handler/),
    getter: expect.stringMatching(/error of "try" for "advice"/),
    oldStyle: expect.stringMatching(/error of "try" for its class/),
  });
});
