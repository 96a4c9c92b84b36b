import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pino } from "pino";
import { z } from "zod";
import { FIXES, FixNode } from "../../../../domain/extensions/bug-fix/fix.ts";
import { TRIAGE_PARTITION } from "../../../../domain/extensions/github/connection.ts";
import { workerFile } from "../../../kernel/public.ts";
import { connectRepository } from "../../github/repositories.ts";
import { WEBHOOK_PATH } from "../../github/webhook.ts";
import { text } from "../actions.ts";
import { expectMatch, pattern } from "../checks.ts";
import type { TestSystem } from "../test-system.ts";
import { defineAction, defineCheck } from "../vocabulary.ts";

// The module of the bug-fix scenario. It adds actions and checks but no jobs, because every host includes triage.

const placeOf = ({ options }: TestSystem, file = "") => join(dirname(options.data), "github", file);
const read = (system: TestSystem, file: string) => readFileSync(placeOf(system, file), "utf8");

async function onGitHub(system: TestSystem, verb: string, given: readonly unknown[] = []): Promise<unknown> {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(given) };
  const response = await fetch(`${read(system, "control")}/${verb}`, request);
  if (!response.ok) throw new Error(`The double refuses ${verb}: ${await response.text()}`);
  return z.object({ result: z.unknown().optional() }).parse(await response.json()).result;
}

const actions = {
  startGitHub: defineAction({ repository: text }, async (system, { repository }) => {
    mkdirSync(placeOf(system));
    const given = [placeOf(system), repository, `${process.ppid}`];
    const double = fork(workerFile("extensions/spec-kit/github/double-process.js"), given, {
      execArgv: [],
      stdio: "ignore",
    });
    const [first] = await Promise.race([once(double, "message"), once(double, "exit")]);
    if (first !== "ready") throw new Error("GitHub's double has not started. It needs git.");
  }),

  /** Simulates something that a person or a CI runner does on GitHub. */
  onGitHub: defineAction({ verb: text, with: z.array(z.json()) }, (system, given) =>
    onGitHub(system, given.verb, given.with),
  ),

  connect: defineAction({ repository: text, ladder: z.array(text) }, (system, { repository, ladder }) =>
    connectRepository(system.mesh, {
      repository,
      apiUrl: read(system, "url"),
      auth: { token: `file:${placeOf(system, "token")}` },
      webhookSecret: `file:${placeOf(system, "secret")}`,
      fixing: {
        agent: [process.execPath, workerFile("extensions/spec-kit/github/scripted-agent.js")],
        // This agent is a fixed part of Heddle that runs no untrusted code, so the scenario needs no bubblewrap.
        confinement: "own",
        ladder: ladder.map((model) => ({ model, url: `${read(system, "url")}/v1`, inputPrice: 250, outputPrice: 250 })),
      },
    }),
  ),

  /** Starts the HTTP server. The double then redelivers every webhook so far, newest first. */
  serve: defineAction({}, async (system) => {
    const { url } = await system.mesh.serve({ port: 0, log: pino({ enabled: false }) });
    await onGitHub(system, "sendHooksTo", [url + WEBHOOK_PATH]);
  }),
};

const checks = {
  /** Checks the exact list of requests that GitHub and the models have acted on, starting at number `from`. */
  outside: defineCheck({ from: z.int().default(1), actions: z.array(text) }, async (system, { from, actions }) => {
    const all = z.array(text).parse(await onGitHub(system, "actions"));
    expectMatch("What has been done outside", all.slice(from - 1), actions);
  }),

  fixes: defineCheck({ items: z.array(pattern) }, async ({ mesh }, { items }) => {
    const found = await mesh.query(FixNode, `namespace:${FIXES}`);
    expectMatch(
      "The list of fixes",
      found.items.map(({ content }) => content),
      items,
    );
  }),

  /** Nothing is queued, running or failed. */
  triageAtRest: defineCheck({}, async ({ mesh }) => {
    const { items } = await mesh.jobs.list({ partition: TRIAGE_PARTITION, statuses: ["queued", "running", "failed"] });
    expectMatch("The list of triage's busy jobs", items, []);
  }),
};

export default { actions, checks };
