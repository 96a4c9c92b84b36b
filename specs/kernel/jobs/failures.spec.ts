import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { defineGovernedActivity, defineJob, FinalError, z } from "../../../adapters/sdk/index.ts";
import { install } from "../../support/installation.ts";
import { range, until } from "../../support/scratch.ts";
import { firstInInbox, parked, team } from "../../workflow/flows/support.ts";

const handlers = new Map<string, (job) => unknown>();
const typed = (name: string) => defineJob(name).input(z.string()).retries({ firstDelayMs: 1 });
const scripted = (builder) => builder.run((job, id) => handlers.get(id)(job));
const plain = scripted(typed("plain"));
const priced = scripted(typed("priced").budget({ cost: 1 }));
const single = scripted(typed("single").concurrency(1));
const purge = defineGovernedActivity("purge", {
  input: z.null(),
  signerNeeds: () => ({ permission: "Delete", path: "default/archive" }),
  preview: () => "Delete the archive.",
  execute: () => "purged",
});

let mesh;
beforeAll(async () => {
  mesh = await (await install()).open({ jobs: [plain, priced, single], governedActivities: [purge] });
});

function idOf(handler: (job) => unknown): string {
  const id = `${handlers.size}`;
  handlers.set(id, handler);
  return id;
}

const launch = (handler, { as = mesh, type = plain, ...options } = {}) => as.jobs.enqueue(type, idOf(handler), options);
const resultOf = async (handler, options?) => (await launch(handler, options)).result();
const go = (job) => job.waitForAny("go", [{ signal: "go" }]);

/** Returns work that throws on its first run, and succeeds on any later run. */
function failingOnce(error: unknown = Object.assign(new Error("declined"), { code: "CARD" })) {
  const work = () => (++work.runs === 1 ? Promise.reject(error) : "paid");
  work.runs = 0;
  return work;
}

describe("a failure that the handler has caught and continued from", () => {
  class Declined extends Error {
    override name = "Declined";
    details = { limit: 100 };
  }

  test.each([
    [
      "an error with a code and a cause",
      Object.assign(new TypeError("no", { cause: new Error("why") }), { code: 402 }),
    ],
    ["an error of the user's class", new Declined("no")],
    ["a FinalError", new FinalError("no")],
    ["a string", "no"],
  ])("is the same on every resume: %s", async (_, thrown) => {
    const [charge, seen] = [failingOnce(thrown), []];
    await resultOf(async (job) => {
      const error = await job.step("charge", charge).catch((caught) => caught);
      const { name, message, code, details, cause } = error;
      seen.push([error.constructor, name, message ?? error, code, details, cause?.message]);
      await job.sleep("first", 1);
      await job.sleep("second", 1);
    });
    expect([charge.runs, seen]).toEqual([1, [seen[0], seen[0], seen[0]]]);
  });

  test("keeps its class, even if the handler declares that class again in each run", async () => {
    const handler = async (job) => {
      class Local extends Error {}
      const error = await job.step("charge", () => Promise.reject(new Local())).catch((caught) => caught);
      await job.sleep("cool off", 1);
      return error instanceof Local;
    };
    expect(await resultOf(handler)).toBe(true);
  });

  test("fails the job permanently if rethrown, says so in its flag, and is the same after a retry", async () => {
    const { partition, ana } = await team(mesh, { ana: "Editor" });
    const charge = failingOnce();
    const order = (job) =>
      job.step("charge", charge).catch(async (cause) => {
        await job.step("cancel", () => {});
        throw new Error(`No payment: ${cause.message}`, { cause });
      });
    const handle = await launch(order, { as: ana, partition });
    const message = expect.stringMatching(/No payment: declined\n.*"charge".*final/);
    expect(await firstInInbox(ana)).toMatchObject({ path: handle.path, message });
    await handle.retry();
    await expect(handle.result()).rejects.toMatchObject({ message });
    expect([charge.runs, await handle.get()]).toMatchObject([1, { attempt: 1, retries: 1 }]);
  });

  test("stays the same for a failed child, even if someone retries that child", async () => {
    const book = failingOnce(new FinalError("full"));
    const childId = idOf(book);
    let childPath: string;
    const handle = await launch(async (job) => {
      const child = await job.spawn("hotel", plain, childId);
      childPath = child.path;
      const outcome = await child.result().catch(({ code }) => code);
      await go(job);
      return outcome;
    });
    await until(async () => (await handle.get()).waits?.[0]?.name === "go");
    await mesh.jobs.at(childPath).retry();
    expect(await mesh.jobs.at(childPath).result()).toBe("paid");
    await handle.signal("go");
    expect(await handle.result()).toBe("JobFailed");
  });

  test("stays the same for a refused approval, which a retry does not request again", async () => {
    const handle = await launch(async (job) => {
      const outcome = await job.govern("purge", purge, null, { approvers: ["owner"] }).catch(() => "refused");
      await job.step("keep the archive", () => {});
      if (job.attempt === 1 && (await handle.get()).retries === 0) throw new FinalError("Something else broke.");
      return outcome;
    });
    const request = await until(async () => (await handle.get()).steps[0]?.result);
    await mesh.approvals.reject(request, "No.");
    await expect(handle.result()).rejects.toThrow(/Something else/);
    await handle.retry();
    expect(await handle.result()).toBe("refused");
  });

  test("is withheld from callers who may not read everything that the job has read", async () => {
    const { partition, ana, ben } = await team(mesh, { ana: "Editor", ben: "Viewer" });
    const secret = `${partition}/secret`;
    await mesh.access.deny(secret, ben.id, "Viewer");
    const handle = await launch(
      async (job) => {
        await job
          .step("read", () =>
            job.mesh
              .node(secret)
              .get()
              .then(failingOnce(new Error("swordfish"))),
          )
          .catch(() => {});
        await go(job);
      },
      { as: ana, partition },
    );
    expect(JSON.stringify((await parked(handle)).failures)).toContain("swordfish");
    const answers = [ben.jobs.at(handle.path).get(), ben.audit.history(handle.path), ben.node(handle.path).get()];
    expect(JSON.stringify(await Promise.allSettled(answers))).not.toContain("swordfish");
  });

  test("stops a resume that takes another path because part of the error could not be stored", async () => {
    const charge = failingOnce(Object.assign(new Error("no"), { isDeclined: () => true }));
    const effects = [];
    const order = async (job) => {
      const error = await job.step("charge", charge).catch((caught) => caught);
      const next = Object.keys(error).includes("isDeclined") ? "cancel" : "ship";
      await job.step(next, () => effects.push(next));
      await job.sleep("cool off", 1);
    };
    await expect(resultOf(order)).rejects.toThrow(/continued with "cancel".*another path/);
    expect(effects).toEqual(["cancel"]);
  });
});

test("a step whose failure is not caught is retried, even if a concurrent step was recorded later", async () => {
  const charge = failingOnce();
  const slow = (job) => job.step("slow", () => until(() => charge.runs > 0).then(() => sleep(20)));
  const handle = await launch(async (job) => (await Promise.all([job.step("charge", charge), slow(job)]))[0]);
  expect([await handle.result(), (await handle.get()).attempt]).toEqual(["paid", 2]);
});

test("losing a permission after a wait has ended blocks the job, and throws nothing into its handler", async () => {
  const { partition, ana } = await team(mesh, { ana: "Editor" });
  const awaited = [{ node: `${partition}/order`, matches: {} }];
  const handle = await launch(
    async (job) => {
      const outcome = await job.waitForAny("order", awaited, { timeoutMs: 1 }).catch(() => "caught");
      await go(job);
      return outcome;
    },
    { as: ana, partition },
  );
  await until(async () => (await handle.get()).waits?.[0]?.name === "go");
  await mesh.access.deny(awaited[0].node, ana.id, "Editor");
  await handle.signal("go");
  expect(await firstInInbox(ana)).toMatchObject({ path: handle.path, trouble: "blocked" });
});

describe("inside a step's work", () => {
  const child = (job) =>
    job.spawn(
      "child",
      plain,
      idOf(() => "done"),
    );

  test.each([
    ["a sleep", (job) => job.sleep("nap", 60_000)],
    ["a wait", go],
    ["a question", (job) => job.ask("ask", { to: "owner", question: "Well?", answer: z.string() })],
    ["an approval", (job) => job.govern("purge", purge, null, { approvers: ["owner"] })],
    ["a wait for children", (job) => job.awaitChildren("all")],
    ["a child's result", async (job) => (await child(job)).result()],
  ])("%s is refused", async (_, wait) => {
    const handle = await launch((job) => job.step("outer", () => sleep(1).then(() => wait(job))));
    await expect(handle.result()).rejects.toThrow(/"outer" waits for .* cannot wait inside a step/);
    expect(await handle.get()).toMatchObject({ attempt: 1, steps: [] });
  });

  test("a nested step is allowed, and so is a result that the handler already has", async () => {
    const handler = async (job) => {
      const spawned = await child(job);
      await spawned.result();
      return job.step("outer", () => job.step("inner", () => spawned.result()));
    };
    expect(await resultOf(handler)).toBe("done");
  });

  test("a wait that the handler begins meanwhile is not mistaken for a wait inside the step", async () => {
    let hasSlept = false;
    const handler = async (job) => {
      const slow = job.step("slow", () => until(() => hasSlept));
      await sleep(1);
      await job.sleep("nap", 1);
      hasSlept = true;
      return slow;
    };
    expect(await resultOf(handler)).toBe(true);
  });
});

test.each([
  [[{ node: "default/order", matches: () => true }], {}, /matches is of type function/],
  [[{ node: "default/order", matches: { total: () => true } }], {}, /matches.total is of type function/],
  [[{ node: "default/order" }], {}, /could never hold/],
  [[{ name: "go" }], {}, /could never hold/],
  [[{ signal: "go" }], { timeout: 1 }, /no option "timeout".*timeoutMs/],
])("a wait for %j with %j is refused", async (any, options, message) => {
  await expect(resultOf((job) => job.waitForAny("wait", any, options))).rejects.toThrow(message);
});

describe("under a cost budget", () => {
  test.each([
    [{ tokens: 10 }, /10 tokens that have no price/],
    [{ tokens: 10, cost: 2 }, /exceeded its budget/],
  ])("spending %j fails the job permanently, even if the handler catches the error", async (spent, message) => {
    let calls = 0;
    const spender = async (job) => {
      for (const n of range(3)) await job.step(`call ${n}`, () => job.spend(++calls && spent)).catch(() => {});
    };
    await expect(resultOf(spender, { type: priced })).rejects.toThrow(message);
    expect(calls).toBe(1);
  });

  test("tokens with a cost of 0 are accepted", async () => {
    const spender = (job) => job.spend({ tokens: 10, cost: 0 }).then(() => "done");
    expect(await resultOf(spender, { type: priced })).toBe("done");
  });
});

test("a job does not inherit the async context of a request or of another job", async () => {
  const request = new AsyncLocalStorage();
  const look = async (job) => {
    const before = request.getStore() ?? null;
    request.enterWith("a job's own");
    await go(job);
    return before;
  };
  const handles = await Promise.all(range(3).map((n) => request.run(n, () => launch(look, { type: single }))));
  await Promise.all(handles.map(parked));
  await request.run("signaller", () => Promise.all(handles.map((handle) => handle.signal("go"))));
  expect(await Promise.all(handles.map((handle) => handle.result()))).toEqual([null, null, null]);
  request.disable();
});
