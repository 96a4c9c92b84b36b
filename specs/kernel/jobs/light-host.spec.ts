import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { dataFolder } from "../../support/installation.ts";

// Models and parsers run in processes of their own.
test("a host that only runs jobs starts no model or parser, and loads no add-on but SQLite", async () => {
  const env = { ...process.env, HEDDLE_DATA: dataFolder() };
  const { stdout } = await promisify(execFile)(process.execPath, [packageFile("specs/kernel/jobs/light-host.js")], {
    env,
  });
  expect(JSON.parse(stdout)).toEqual({ processes: 0, addOns: [expect.stringContaining("sqlite")] });
});
