import { z } from "zod";
import { allItems, hasEnded, type Job, type Json, matches } from "../../kernel/public.ts";
import { as, job, text } from "./actions.ts";
import { historyOf } from "./record.ts";
import { defineCheck, Hopeless } from "./vocabulary.ts";

export const pattern = z.record(text, z.json());

export function expectMatch(
  what: string,
  seen: unknown,
  expected: Json | undefined,
  Fault: ErrorConstructor | typeof Hopeless = Error,
): void {
  if (!matches(seen, expected)) throw new Fault(`${what} is ${JSON.stringify(seen)}, not ${JSON.stringify(expected)}.`);
}

/** Two values are equal if each matches the other. */
function expectSame(what: string, seen: Json | undefined, expected: Json | undefined): void {
  if (matches(seen, expected) && matches(expected, seen)) return;
  throw new Hopeless(`${what} is ${JSON.stringify(seen)}, not ${JSON.stringify(expected)}.`);
}

const describeStatus = (path: string, { status, failure }: Job): string =>
  `${path} is ${status}${failure ? `: ${failure.message}` : "."}`;

export const checks = {
  job: defineCheck({ job, matches: pattern }, async ({ mesh }, { job, matches: expected }) => {
    const state = await mesh.jobs.at(job).get();
    const seen = Object.fromEntries(Object.entries(state).filter(([key]) => key in expected || key === "failure"));
    expectMatch(job, seen, expected, state.status === "succeeded" ? Hopeless : Error);
  }),

  jobs: defineCheck(
    { partition: text, type: text, items: z.array(pattern), as },
    async ({ mesh }, { partition, type: jobType, items, as }) => {
      const jobs = await allItems((after) => mesh.as(as).jobs.list({ partition, jobType, after }));
      expectMatch(`The list of ${jobType} jobs`, jobs, items);
    },
  ),

  step: defineCheck({ job, name: text, result: z.json().optional() }, async ({ mesh }, { job, name, result }) => {
    const state = await mesh.jobs.at(job).get();
    const step = state.steps.find((one) => one.name === name);
    if (step) return expectSame(`The result of ${name}`, step.result, result);
    throw new (hasEnded(state) ? Hopeless : Error)(`There is no step ${name}, and ${describeStatus(job, state)}`);
  }),

  result: defineCheck({ job, result: z.json().optional() }, async ({ mesh }, { job, result }) => {
    const state = await mesh.jobs.at(job).get();
    if (state.status === "succeeded") return expectSame(`The result of ${job}`, state.result, result);
    throw new (hasEnded(state) ? Hopeless : Error)(describeStatus(job, state));
  }),

  log: defineCheck({ job, lines: z.array(text) }, async ({ mesh }, { job, lines }) => {
    const logged = await allItems((after) => mesh.jobs.at(job).log({ after }));
    expectMatch(
      `The log of ${job}`,
      logged.map((line) => line.text),
      lines,
    );
  }),

  node: defineCheck({ path: text, matches: pattern, as }, async ({ mesh }, { path, matches: expected, as }) =>
    expectMatch(path, (await mesh.as(as).node(path).get())?.content, expected),
  ),

  /** Checks how many events of each given type a node has. */
  history: defineCheck({ node: job, counts: z.record(text, z.int()) }, async ({ mesh }, { node, counts }) => {
    const history = await historyOf(mesh, node);
    const seen = Object.keys(counts).map((type) => [type, history.filter((entry) => entry.type === type).length]);
    expectMatch(`The history of ${node}`, Object.fromEntries(seen), counts);
  }),

  event: defineCheck(
    { node: job, type: text, matches: pattern },
    async ({ mesh }, { node, type, matches: expected }) => {
      const entry = (await historyOf(mesh, node)).findLast((one) => one.type === type);
      expectMatch(`The latest ${type} of ${node}`, entry, expected);
    },
  ),

  /** Checks the delay after each failed attempt, and that no attempt started early. */
  backoff: defineCheck({ job, pausesMs: z.array(z.number()) }, async ({ mesh }, { job, pausesMs }) => {
    const history = await historyOf(mesh, job);
    const seen = history.flatMap(({ type, at, data }, index) => {
      if (type !== "JobRetryScheduled" || !("dueMs" in data)) return [];
      const next = history.slice(index).find((later) => later.type === "JobStarted");
      if (next && Date.parse(next.at) < Number(data.dueMs))
        throw new Hopeless(`An attempt began early, at ${next.at}.`);
      return [Number(data.dueMs) - Date.parse(at)];
    });
    expectMatch(`The backoff of ${job}`, seen, pausesMs);
  }),

  inbox: defineCheck({ as, items: z.array(pattern) }, async ({ mesh }, { as, items }) =>
    expectMatch(`The inbox of ${as}`, await allItems((after) => mesh.as(as).inbox.list({ after })), items),
  ),

  owner: defineCheck(
    { artifact: text, partition: text.optional(), matches: pattern },
    async ({ mesh }, { artifact, partition, matches: expected }) =>
      expectMatch(`The owner of ${artifact}`, (await mesh.correlations.get(artifact, { partition }))?.owner, expected),
  ),
};
