import { setTimeout as sleep } from "node:timers/promises";
import { defineJob, z } from "../../adapters/sdk/index.ts";
import { hostOf } from "../../adapters/sdk/owners-mesh.ts";
import { World } from "../simulation/world.ts";
import { range } from "../support/scratch.ts";
import { seeds } from "./seeds.ts";
import { ADMIN, buildTwin, type Twin } from "./twins/build.ts";
import { CANARY, NEAR_MISSES, planOf } from "./twins/plan.ts";
import { ask, isLive, namesIn, type Probe, probesOf, RANDOM_ID } from "./twins/probes.ts";
import { mayRead, type Rule, rulesHiding, USER } from "./twins/rights.ts";

// Building two systems takes far longer than querying them, so this many seeds share one pair.
const SEEDS_PER_PAIR = 25;

/** Long, because it only has to catch a hang and the machine may be busy. */
const TIMEOUT_MS = 120_000;

const pairOf = (seed: number) => Math.ceil(seed / SEEDS_PER_PAIR);

const callerIn = ({ mesh }: Twin, actor: string) => ({
  mesh: mesh.as(actor),
  host: hostOf(mesh),
  origin: { actor },
});

const INCIDENTAL = /Ms$|^(revision|version|era|correlation|previous|host|routing|hash|stamp|cursor)$/;

/**
 * Removes what differs between any two runs, and what a caller is allowed to learn about data that they cannot read.
 */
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
  // Jobs ran concurrently, so their events are in no fixed order.
  if (probe.operation === "audit.byActor" || probe.operation.startsWith("changes."))
    value.items?.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  return value;
}

/** Returns both answers, or none if both twins keep waiting. If one answers, the other must answer too. */
async function answersOf(twins: Twin[], probe: Probe) {
  const asked = twins.map(async (twin) => comparable(twin, probe, await ask(callerIn(twin, USER), probe)));
  const isAnswered = !isLive(probe) || (await Promise.race([...asked, sleep(200, false)])) !== false;
  if (!isAnswered) return [];
  return Promise.all(
    asked.map((answer, twin) => Promise.race([answer, sleep(TIMEOUT_MS, `${twin} waits`, { ref: false })])),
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
      const world = new World(seed);
      const rules = rulesHiding(world, plan);
      await under(twins, rules, async () => {
        const searches = NEAR_MISSES.map((query) => ({ operation: "documents.search", input: { query } }));
        const probes = [...probesOf(world, names), ...searches];
        const answers = await Promise.all(probes.map((probe) => answersOf(twins, probe)));
        for (const [index, [first, second]] of answers.entries()) {
          const asked = { seed, rules, ...probes[index] };
          expect({ ...asked, answer: second }).toEqual({ ...asked, answer: first });
        }
        // Checks that allowed reads work, because refusing everything would also give equal answers.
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

test("a job that reads a secret through any operation is withheld from users who are denied that secret", async () => {
  const keep = defineJob("keep")
    .input(z.any())
    .run(async (job, probe) => {
      const answer = ask({ mesh: job.mesh, host: hostOf(twin.mesh), origin: job.origin }, probe);
      const answered = await (isLive(probe) ? Promise.race([answer, sleep(200)]) : answer);
      return JSON.stringify([answered]).includes(CANARY) ? CANARY : "";
    });
  const world = new World(1);
  const plan = planOf(world);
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
    const withSecret = paths.filter((_, index) => JSON.stringify(nodes[index]).includes(CANARY));
    if (withSecret.length > 0) names.kinds[kind] = withSecret;
  }
  // Each of these must read a secret, so they get enough random probes to make that certain.
  const main = [
    "node.get",
    "mesh.query",
    "job.get",
    "audit.history",
    "changes.list",
    "projections.query",
    "stream.read",
    "documents.search",
    "persons.get",
    "persons.mentions",
  ];
  const drawn = range(8).flatMap((round) =>
    probesOf(world, names).filter(({ operation }) => round < 2 || main.includes(operation)),
  );
  // An answer may repeat a path or a word that the probe itself names.
  const probes = drawn.filter((probe) => !JSON.stringify(probe).includes(CANARY));
  const run = async (probe: Probe) => {
    const job = await twin.mesh.as(ADMIN).jobs.enqueue(keep, probe, { partition: ADMIN });
    return { ...probe, path: job.path, isSecret: (await job.result()).includes(CANARY) };
  };
  // These read every event or every job, so they run before the other probes have added a job each.
  const readsAll = ({ operation }: Probe) => /^(changes|projections)\./.test(operation);
  const kept = await Promise.all(probes.filter(readsAll).map(run));
  kept.push(...(await Promise.all(probes.filter((probe) => !readsAll(probe)).map(run))));
  const secret = kept.filter(({ isSecret }) => isSecret);
  const rules: Rule[] = [...rulesHiding(world, plan), { verb: "grant", scope: ADMIN, subject: USER, role: "Viewer" }];
  await under([twin], rules, async () => {
    for (const job of secret) {
      const { result } = await twin.mesh.as(USER).jobs.at(job.path).get();
      expect({ ...job, result }).toEqual(job);
    }
  });
  expect(secret.map(({ operation }) => operation)).toEqual(expect.arrayContaining(main));
});
