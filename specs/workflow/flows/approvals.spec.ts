import { createLog } from "../../../adapters/http/log.ts";
import { ManualClock } from "../../../adapters/kernel/manual-clock.ts";
import { connectMesh, defineGovernedActivity, defineJob, FinalError, z } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, install } from "../../support/installation.ts";
import { afterwards, until } from "../../support/scratch.ts";
import { codeOf, firstInInbox, inboxOf, parked, team } from "./support.ts";

const purged = [];
const sizes = new Map();
const jammed = new Set();

const purging = {
  input: z.object({ partition: z.string() }),
  signerNeeds: ({ partition }) => ({ permission: "Delete", path: partition }),
  preview: ({ partition }) => `Delete ${sizes.get(partition) ?? 3} files of ${partition}.`,
  execute: (job, { partition }) =>
    job.step("purge", () => {
      if (jammed.has(partition)) throw new FinalError("The disk is jammed.");
      return purged.push(partition) && "purged";
    }),
};
const purge = defineGovernedActivity("purge", purging);
const purgeByTwo = defineGovernedActivity("purge-by-two", { ...purging, signaturesNeeded: 2, signatureLifeMs: 60_000 });
const purgeWithProof = defineGovernedActivity("purge-with-proof", { ...purging, needsReauthentication: true });
const tidy = defineJob("tidy")
  .input(z.object({ partition: z.string(), approver: z.string() }))
  .run((job, { partition, approver }) => job.govern("purge", purge, { partition }, { approvers: [approver] }));
const forge = defineJob("forge")
  .input(z.object({ path: z.string(), hash: z.string() }))
  .run((job, { path, hash }) => codeOf(job.mesh.approvals.sign(path, hash)));

const clock = new ManualClock();
let mesh;
let heddle;
beforeAll(async () => {
  heddle = await install();
  mesh = await heddle.open({
    clock,
    jobs: [tidy, forge],
    governedActivities: [purge, purgeByTwo, purgeWithProof],
    governance: { verifyIdentity: (user, proof) => proof === `code of ${user}` },
  });
});
afterEach(() => expect(heddle.warnings).toEqual([]));

const ROLES = { ana: "Editor", ben: "Admin", cem: "Admin", dora: "Editor", eve: undefined };
const runsIn = (partition) => purged.filter((one) => one === partition).length;
const reaching = (status, path) =>
  until(async () => {
    const approval = await mesh.approvals.get(path);
    return approval.status === status && approval;
  });

async function requested(activity = purge, pick = ({ ben }) => [ben]) {
  const people = await team(mesh, ROLES);
  const { partition, ana } = people;
  const approvers = pick(people).map(({ id }) => id);
  return { ...people, ...(await ana.approvals.request(activity, { partition }, { approvers })) };
}

/** Signs while the queue is paused, and lets the executor start only after `meanwhile`. */
async function signedAndThen({ partition, path, hash, ben }, meanwhile) {
  await mesh.queues.pause({ name: "default", partition });
  await ben.approvals.sign(path, hash);
  await meanwhile();
  await mesh.queues.resume({ name: "default", partition });
}

test("the candidates hold the right, the requester picks one, and that signature runs the activity once", async () => {
  const { partition, ana, ben, cem, dora } = await team(mesh, ROLES);
  const { path, hash, preview, candidates } = await ana.approvals.request(purge, { partition });
  expect([preview, candidates]).toEqual([`Delete 3 files of ${partition}.`, ["owner", ben.id, cem.id]]);
  expect(await inboxOf(ana)).toMatchObject([{ kind: "approval", path, offers: ["pick", "reject"] }]);
  expect(await codeOf(ana.approvals.pick(path, [dora.id]))).toBe("InvalidArgument");
  expect(await codeOf(cem.approvals.pick(path, [cem.id]))).toBe("AccessDenied");

  await ana.approvals.pick(path, [ben.id]);
  expect(await inboxOf(ben)).toMatchObject([{ path, offers: ["sign", "reject"] }]);
  expect(runsIn(partition)).toBe(0);
  await Promise.all([ben.approvals.sign(path, hash), ben.approvals.sign(path, hash)]);
  expect(await reaching("completed", path)).toMatchObject({
    result: "purged",
    signatures: [{ signer: ben.id, isSelfApproval: false }],
  });
  await ben.approvals.sign(path, hash);
  expect(await eventTypesOf(mesh, path)).toEqual([
    "ApprovalRequested",
    "ApproversPicked",
    "ApprovalSigned",
    "ApprovalGranted",
    "ActivityBegan",
    "ActivityCompleted",
  ]);
  expect([runsIn(partition), await inboxOf(ana), await inboxOf(ben)]).toEqual([1, [], []]);
});

test("only a picked approver who holds the right can sign, in person and on the current hash", async () => {
  const { partition, path, hash, ana, ben, cem, dora, eve } = await requested();
  for (const person of [ana, cem, dora, eve])
    expect(await codeOf(person.approvals.sign(path, hash))).toBe("AccessDenied");
  expect(await codeOf(ben.approvals.sign(path, "another hash"))).toBe("Conflict");
  expect(await (await ben.jobs.enqueue(forge, { path, hash }, { partition })).result()).toBe("AccessDenied");
  expect(await codeOf(eve.approvals.get(path))).toBe("AccessDenied");
  expect(await codeOf(eve.approvals.request(purge, { partition }))).toBe("AccessDenied");
  expect(await codeOf(ben.node(path).update((content) => ({ ...content, status: "approved" })))).toBe(
    "InvalidNodeType",
  );
  expect(await mesh.approvals.get(path)).toMatchObject({ status: "pending", signatures: [] });
});

test("only a maintainer can approve their own request, and the signature is marked as a self-approval", async () => {
  const { partition, ben } = await team(mesh, ROLES);
  const bens = await ben.approvals.request(purge, { partition });
  expect(await codeOf(ben.approvals.sign(bens.path, bens.hash))).toBe("AccessDenied");
  const { path, hash } = await mesh.approvals.request(purge, { partition });
  await mesh.approvals.sign(path, hash);
  expect((await reaching("completed", path)).signatures).toMatchObject([{ signer: "owner", isSelfApproval: true }]);
});

test("the global admins are the candidates while the partition does not exist", async () => {
  const { path, candidates } = await mesh.approvals.request(purge, { partition: "unborn" }, { id: "unborn" });
  expect([path, candidates]).toEqual(["Admin/_Approval/unborn", ["owner"]]);
  expect((await mesh.access.partitions()).map(({ name }) => name)).not.toContain("unborn");
});

test("an activity that needs two signatures needs two people whose signatures have not expired", async () => {
  const { path, hash, ben, cem } = await requested(purgeByTwo, ({ ben, cem }) => [ben, cem]);
  await ben.approvals.sign(path, hash);
  expect((await ben.approvals.sign(path, hash)).status).toBe("pending");
  await clock.advance(60_000);
  expect((await cem.approvals.sign(path, hash)).status).toBe("pending");
  await ben.approvals.sign(path, hash);
  await reaching("completed", path);
});

test("a signature does not count if the signer loses the right before the activity runs", async () => {
  const request = await requested();
  await signedAndThen(request, () => mesh.access.revoke(request.partition, request.ben.id, "Admin"));
  expect(await reaching("pending", request.path)).toMatchObject({
    signatures: [],
    reason: expect.stringContaining(request.ben.id),
  });
  expect(runsIn(request.partition)).toBe(0);
});

test("a requester who loses their right before the run is refused", async () => {
  const request = await requested();
  await signedAndThen(request, () => mesh.access.revoke(request.partition, request.ana.id, "Editor"));
  expect((await reaching("refused", request.path)).reason).toContain(`Read on ${request.partition}`);
  expect(runsIn(request.partition)).toBe(0);
});

test("a preview that has changed needs a new signature, on its new hash", async () => {
  const request = await requested();
  const { partition, path, ben } = request;
  await signedAndThen(request, () => sizes.set(partition, 3_000));
  const { preview, hash } = await reaching("pending", path);
  expect([preview, runsIn(partition)]).toEqual([`Delete 3000 files of ${partition}.`, 0]);
  expect(await codeOf(ben.approvals.sign(path, request.hash))).toBe("Conflict");
  expect((await heddle.cli("approve", path, "--as", ben.id)).stderr).toContain("with --hash");
  expect(await heddle.json("approve", path, "--as", ben.id, "--hash", hash)).toMatchObject({ status: "approved" });
  await reaching("completed", path);
  expect(runsIn(partition)).toBe(1);
});

test("an activity that needs re-authentication stays pending until the signer has recently re-authenticated", async () => {
  const { path, hash, ben } = await requested(purgeWithProof);
  expect(await codeOf(ben.approvals.reauthenticate(path, hash, "a guess"))).toBe("AccessDenied");
  expect(await codeOf(ben.approvals.sign(path, hash))).toBe("AccessDenied");
  await ben.approvals.reauthenticate(path, hash, `code of ${ben.id}`);
  await clock.advance(300_000);
  expect(await codeOf(ben.approvals.sign(path, hash))).toBe("AccessDenied");
  await ben.approvals.reauthenticate(path, hash, `code of ${ben.id}`);
  expect(await ben.approvals.sign(path, hash)).toMatchObject({ status: "approved", receipts: [] });
});

test("a failed activity records its failure and is flagged for its requester, and a retry completes it", async () => {
  const { partition, path, hash, ana, ben } = await requested();
  jammed.add(partition);
  const { job } = await ben.approvals.sign(path, hash);
  expect((await reaching("failed", path)).reason).toBe("The disk is jammed.");
  expect(await firstInInbox(ana)).toMatchObject({ kind: "flag", path: job });
  jammed.delete(partition);
  await ana.jobs.at(job).retry();
  await reaching("completed", path);
  expect(runsIn(partition)).toBe(1);
});

test("a job parks on an activity, and gets its result or the reason for its rejection", async () => {
  const { partition, ana, ben } = await team(mesh, ROLES);
  const launch = () => ana.jobs.enqueue(tidy, { partition, approver: ben.id }, { partition });
  const refused = await launch();
  await heddle.json("reject", (await firstInInbox(ben)).path, "Not today.", "--as", ben.id);
  await expect(refused.result()).rejects.toThrow("rejected: Not today.");

  const allowed = await launch();
  await parked(allowed);
  const { path, hash } = await firstInInbox(ben);
  await ben.approvals.sign(path, hash);
  expect([await allowed.result(), (await allowed.get()).attempt, runsIn(partition)]).toEqual(["purged", 1, 1]);
});

test("each retry of a job after a rejection makes a new request", async () => {
  const { partition, ana, ben } = await team(mesh, ROLES);
  const job = await ana.jobs.enqueue(tidy, { partition, approver: ben.id }, { partition });
  for (const reason of ["Not today.", "Nor tomorrow."]) {
    await ben.approvals.reject((await firstInInbox(ben)).path, reason);
    await expect(job.result()).rejects.toThrow(reason);
    await job.retry();
  }
  const { path, hash } = await firstInInbox(ben);
  await ben.approvals.sign(path, hash);
  expect([await job.result(), runsIn(partition)]).toEqual(["purged", 1]);
});

test("a token cannot request or sign where its user lacks the Api permission", async () => {
  const { partition, ana, eve } = await team(mesh, ROLES);
  await mesh.access.defineRole(partition, "InPerson", ["Read", "Delete"]);
  await mesh.access.grant(partition, eve.id, "InPerson");
  const { path, hash } = await ana.approvals.request(purge, { partition }, { approvers: [eve.id] });
  const { url } = await mesh.serve({ port: 0, log: createLog({ write() {} }, "debug") });
  const remote = await connectMesh({ url, token: (await eve.tokens.create({})).token });
  afterwards(remote.close);
  expect(await codeOf(remote.approvals.request(purge, { partition }))).toBe("AccessDenied");
  expect(await codeOf(remote.approvals.sign(path, hash))).toBe("AccessDenied");
  expect(await codeOf(eve.approvals.sign(path, hash))).toBe("accepted");
});
