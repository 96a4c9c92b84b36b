import { setTimeout as sleep } from "node:timers/promises";
import { defineJob, z } from "../../adapters/sdk/index.ts";
import { hostOf } from "../../adapters/sdk/owners-mesh.ts";
import { World } from "../simulation/world.ts";
import { range } from "../support/scratch.ts";
import { seeds } from "./seeds.ts";
import { ADMIN, buildTwin, type Twin } from "./twins/build.ts";
import { CANARY, planOf } from "./twins/plan.ts";
import { ask, isLive, namesIn, type Probe, probesOf, RANDOM_ID } from "./twins/probes.ts";
import { mayRead, type Rule, rulesHiding, USER } from "./twins/rights.ts";

// Two systems take far longer to build than to question, so this many seeds put their rules on one pair.
const SEEDS_A_PAIR = 25;

/** It only catches a hang, on a machine that may be busy. */
const PATIENCE_MS = 120_000;

const pairOf = (seed: number) => Math.ceil(seed / SEEDS_A_PAIR);

const callerIn = ({ mesh }: Twin, actor: string) => ({
  mesh: mesh.as(actor),
  host: hostOf(mesh),
  origin: { actor },
});

const INCIDENTAL = /Ms$|^(revision|version|era|correlation|previous|host|routing|hash|stamp|cursor)$/;

/** Takes out what differs between any two runs, and what a caller may learn of data that they cannot read. */
function comparable({ store }: Twin, probe: Probe, answer: unknown) {
  const text = JSON.stringify(answer ?? null, (key, value) => {
    if (INCIDENTAL.test(key) || (key === "counts" && isLive(probe))) return undefined;
    if (key === "cause") return value?.replace(/@\d+$/, "");
    if (key === "changes") return value.filter(({ at }) => !at.split("/").some((field) => INCIDENTAL.test(field)));
    return Array.isArray(value) ? value.filter((item) => !item?.jobType?.startsWith("heddle.")) : value;
  })
    .replaceAll(store, "STORE")
    .replace(RANDOM_ID, "ID")
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME");
  const value = JSON.parse(text);
  // Jobs ran side by side, so their events are in no fixed order.
  if (probe.operation === "audit.byActor" || probe.operation.startsWith("changes."))
    value.items?.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  return value;
}

/** Both answers, or none where both twins wait. One that answers is reason to wait for the other. */
async function answersOf(twins: Twin[], probe: Probe) {
  const asked = twins.map(async (twin) => comparable(twin, probe, await ask(callerIn(twin, USER), probe)));
  const isAnswered = !isLive(probe) || (await Promise.race([...asked, sleep(200, false)])) !== false;
  if (!isAnswered) return [];
  return Promise.all(
    asked.map((answer, twin) => Promise.race([answer, sleep(PATIENCE_MS, `${twin} waits`, { ref: false })])),
  );
}

async function under(twins: Twin[], rules: Rule[], check: () => Promise<void>) {
  const each = async (verbOf: (rule: Rule) => string) => {
    for (const { admin } of twins) {
      for (const rule of rules) await admin.access[verbOf(rule)](rule.scope, rule.subject, rule.role);
    }
  };
  await each(({ verb }) => verb);
  await check();
  await each(() => "revoke");
}

const chosen = seeds(4);

test.each([...new Set(chosen.map(pairOf))])(
  "two systems that differ only in what a user cannot read give that user the same answers (pair %i)",
  async (pair) => {
    const plan = planOf(new World(pair));
    const twins = [await buildTwin(plan, 0), await buildTwin(plan, 1)];
    const names = await namesIn(twins, plan);
    for (const seed of chosen.filter((one) => pairOf(one) === pair)) {
      const dice = new World(seed);
      const rules = rulesHiding(dice, plan);
      await under(twins, rules, async () => {
        const probes = probesOf(dice, names);
        const answers = await Promise.all(probes.map((probe) => answersOf(twins, probe)));
        for (const [index, [first, second]] of answers.entries()) {
          const asked = { seed, rules, ...probes[index] };
          expect({ ...asked, answer: second }).toEqual({ ...asked, answer: first });
        }
        // Refusing everything would be the same in both.
        for (const { path } of plan.nodes) {
          const isRead = await twins[0].mesh
            .as(USER)
            .node(path)
            .get()
            .then(Boolean, () => false);
          expect({ seed, path, isRead }).toEqual({ seed, path, isRead: mayRead(rules, path) });
        }
      });
    }
  },
);

test("whichever read operation brings a secret into a job, the job is withheld from those who are denied it", async () => {
  const keep = defineJob("keep")
    .input(z.any())
    .run(async (job, probe) => {
      const answer = ask({ mesh: job.mesh, host: hostOf(twin.mesh), origin: job.origin }, probe);
      const told = await (isLive(probe) ? Promise.race([answer, sleep(200)]) : answer);
      return JSON.stringify([told]).includes(CANARY) ? CANARY : "";
    });
  const dice = new World(1);
  const plan = planOf(dice);
  const twin = await buildTwin(plan, 0, [keep]);
  const names = await namesIn([twin], plan);
  for (const [kind, paths] of Object.entries(names.kinds)) {
    const nodes = await Promise.all(
      paths.map((path) =>
        twin.admin
          .node(path)
          .get()
          .catch(() => null),
      ),
    );
    const telling = paths.filter((_, index) => JSON.stringify(nodes[index]).includes(CANARY));
    if (telling.length > 0) names.kinds[kind] = telling;
  }
  // These must each meet a secret, so they get enough draws not to leave that to chance.
  const main = [
    "node.get",
    "mesh.query",
    "job.get",
    "audit.history",
    "changes.list",
    "projections.query",
    "stream.read",
    "documents.search",
  ];
  const drawn = range(8).flatMap((round) =>
    probesOf(dice, names).filter(({ operation }) => round < 2 || main.includes(operation)),
  );
  // An answer may repeat a path or a word that the probe itself names.
  const probes = drawn.filter((probe) => !JSON.stringify(probe).includes(CANARY));
  const kept = await Promise.all(
    probes.map(async (probe) => {
      const job = await twin.mesh.as(ADMIN).jobs.enqueue(keep, probe, { partition: ADMIN });
      return { ...probe, path: job.path, isSecret: (await job.result()).includes(CANARY) };
    }),
  );
  const secret = kept.filter(({ isSecret }) => isSecret);
  const rules: Rule[] = [...rulesHiding(dice, plan), { verb: "grant", scope: ADMIN, subject: USER, role: "Viewer" }];
  await under([twin], rules, async () => {
    for (const job of secret) {
      const { result } = await twin.mesh.as(USER).jobs.at(job.path).get();
      expect({ ...job, result }).toEqual(job);
    }
  });
  expect(secret.map(({ operation }) => operation)).toEqual(expect.arrayContaining(main));
});
