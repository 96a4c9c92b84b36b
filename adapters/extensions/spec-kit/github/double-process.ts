import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fastify from "fastify";
import { GitHubDouble } from "./double.ts";

// The GitHub double runs in its own process, so that it survives host restarts. It exits when the run ends.

const [folder = "", name = "", runner] = process.argv.slice(2);
const double = await new GitHubDouble(name, join(folder, "repository.git")).start();

/** A scenario can give a branch by name, or by the number of its pull request. */
const branchOf = (given: string | number) =>
  typeof given === "string" ? given : (double.item(given).pull?.branch ?? "");
const verbs = {
  commit: double.commit.bind(double),
  finishCheck: double.finishCheck.bind(double),
  remark: double.remark.bind(double),
  merge: double.merge.bind(double),
  setScript: double.setScript.bind(double),
  loseAnswerTo: double.loseAnswerTo.bind(double),
  runTests: (branch: string | number) => double.runTests(branchOf(branch)),
  actions: () => double.actions,
  sendHooksTo(url: string) {
    double.hooks.url = url;
    return double.hooks.redeliver();
  },
};
export type Verb = keyof typeof verbs;

const control = fastify();
control.post<{ Params: { verb: Verb }; Body: unknown[] }>(`/${double.token}/:verb`, async ({ params, body }) => ({
  result: await Reflect.apply(verbs[params.verb], undefined, body),
}));
const controlUrl = `${await control.listen({ port: 0, host: "127.0.0.1" })}/${double.token}`;
for (const [file, text] of Object.entries({
  url: double.url,
  control: controlUrl,
  token: double.token,
  secret: double.hooks.secret,
})) {
  writeFileSync(join(folder, file), text);
}
process.send?.("ready");

function isRunOver(): boolean {
  try {
    process.kill(Number(runner), 0);
    return !existsSync(folder);
  } catch {
    return true;
  }
}
setInterval(() => isRunOver() && process.exit(), 200);
