import { lastValueFrom } from "rxjs";
import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { install } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const Note = defineNodeType("Note", z.object({ text: z.string() }));
const denied = (permission: string, path: string) => ({ code: "AccessDenied", permission, path });

/** Ana owns the partition acme. Ben and Cy have no roles in it yet. */
async function company(choice = {}, options = {}) {
  const heddle = await install(choice);
  const mesh = await heddle.open(options);
  for (const id of ["ana", "ben", "cy"]) await mesh.access.createUser(id);
  await mesh.access.createPartition("acme", { owner: "ana" });
  const ana = mesh.as("ana");
  await ana.node(Note, "acme/plans/1").create({ text: "secret" });
  return {
    heddle,
    mesh,
    ana,
    ben: mesh.as("ben"),
    may: (who: string, path: string) => mesh.as(who).access.permissions(path),
  };
}

test("nothing is allowed by default, not even to a global admin, and a refusal names the permission and the path", async () => {
  const { mesh } = await company();
  for (const stranger of [mesh, mesh.as("ben"), mesh.as("nobody"), mesh.as("Anonymous"), mesh.as("")]) {
    const note = stranger.node(Note, "acme/plans/1");
    await expect(note.get()).rejects.toMatchObject(denied("Read", "acme/plans/1"));
    await expect(lastValueFrom(note.changes$)).rejects.toMatchObject(denied("Read", "acme/plans/1"));
    await expect(stranger.audit.history("acme/plans/1")).rejects.toMatchObject(denied("Read", "acme/plans/1"));
    await expect(stranger.node("acme/absent").get()).rejects.toMatchObject(denied("Read", "acme/absent"));
    await expect(note.update(() => ({ text: "" }))).rejects.toMatchObject(denied("Update", "acme/plans/1"));
    await expect(stranger.node(Note, "acme/new").create({ text: "" })).rejects.toMatchObject(
      denied("Create", "acme/new"),
    );
    await expect(stranger.access.grant("acme", "ben", "Viewer")).rejects.toMatchObject(denied("All", "acme"));
  }
  expect(() => mesh.as("system")).toThrow(/system/);
});

test("a global admin cannot gain access to a partition by creating a user of its name, changing its owner, or editing its groups and roles", async () => {
  const { mesh, ana } = await company();
  const team = await ana.access.createGroup("acme", "team");
  await expect(mesh.access.createUser("acme")).rejects.toMatchObject({ code: "NodeAlreadyExists" });
  await expect(mesh.access.createPartition("acme")).rejects.toMatchObject({ code: "NodeAlreadyExists" });
  await expect(mesh.access.addMember(team, "owner")).rejects.toMatchObject({ code: "AccessDenied" });
  await expect(mesh.access.defineRole("acme", "Spy", ["Read"])).rejects.toMatchObject({ code: "AccessDenied" });
  await expect(mesh.node(Note, "acme/_Access/owner_Access").create({ text: "" })).rejects.toMatchObject({
    code: expect.any(String),
  });
  expect(await mesh.access.permissions("acme")).toEqual([]);
});

test("only a global admin's first write creates a partition, and each user has one of their own", async () => {
  const { mesh, ben } = await company();
  await expect(ben.node(Note, "fresh/1").create({ text: "" })).rejects.toMatchObject({ code: "AccessDenied" });
  await ben.node(Note, "ben/1").create({ text: "" });
  expect(await mesh.node("fresh/1").get()).toBeNull();
  await mesh.node(Note, "fresh/1").create({ text: "" });
  expect(await mesh.access.partitions()).toContainEqual({ name: "fresh", owner: "owner" });
  expect(await ben.access.partitions()).toEqual([{ name: "ben", owner: "ben" }]);
});

test("the deepest rule for a role wins, a denial overrides a grant at the same scope, and other roles are kept", async () => {
  const { ana, may } = await company();
  const team = await ana.access.createGroup("acme", "team");
  await ana.access.addMember(team, "ben");
  await ana.access.grant("acme", "ben", "Editor");
  await ana.access.grant("acme", "ben", "Commenter");
  await ana.access.grant("acme/plans", "ben", "Editor");
  await ana.access.deny("acme/plans", team, "Editor");
  await ana.access.grant("acme/plans/1", "ben", "Editor");
  expect(await may("ben", "acme/plans/2")).toEqual(["Read", "Comment", "Api"]);
  expect(await may("ben", "acme/plans/1/annex")).toContain("Update");
  expect(await may("ben", "acme/plans-old")).toContain("Update");
  await expect(ana.access.revoke("acme/plans/2", "ben", "Commenter")).rejects.toThrow(/inherited/);
});

test("groups can be nested or cyclic, Public includes every user, and a disabled user has no permissions", async () => {
  const { mesh, ana, may } = await company();
  const [inner, outer] = [await ana.access.createGroup("acme", "inner"), await ana.access.createGroup("acme", "outer")];
  for (const [group, member] of [
    [outer, inner],
    [inner, outer],
    [inner, "ben"],
  ])
    await ana.access.addMember(group, member);
  await ana.access.defineRole("acme", "Exporter", ["Export"]);
  await ana.access.grant("acme", outer, "Exporter");
  await ana.access.grant("acme/news", "Public", "Commenter");
  const robot = await mesh.access.createService("robot");
  expect(await Promise.all(["ben", "cy", robot, "Anonymous"].map((who) => may(who, "acme/news")))).toEqual([
    ["Read", "Comment", "Api", "Export"],
    ["Read", "Comment", "Api"],
    [],
    [],
  ]);
  await ana.access.removeMember(inner, "ben");
  expect(await may("ben", "acme")).toEqual([]);
  await mesh.access.setDisabled("cy", true);
  expect([await may("cy", "acme/news"), await may("cy", "cy")]).toEqual([[], []]);
});

test("a policy can cap permissions, break inheritance or allow public reading, and the partition's Admins can always change it", async () => {
  const { ana, may } = await company();
  await ana.access.setPolicy("acme", { cap: ["Comment"] });
  await ana.access.setPolicy("acme/open", { publicRead: true });
  await ana.access.setPolicy("acme/open/vault", { breaksInheritance: true });
  await ana.access.grant("acme/open/vault", "ben", "Viewer");
  expect([await may("ana", "acme/x"), await may("ana", "acme/open"), await may("ana", "acme/open/vault")]).toEqual([
    ["Comment"],
    ["Read", "Comment"],
    [],
  ]);
  expect([await may("Anonymous", "acme/open/1"), await may("ben", "acme/open/vault")]).toEqual([
    ["Read"],
    ["Read", "Execute", "Api"],
  ]);
  await ana.access.setPolicy("acme", {});
  expect(await may("ana", "acme/x")).toContain("Delete");
});

test("a policy also applies to groups, roles and identities, and is never mistaken for one of them", async () => {
  const { mesh, ana, may } = await company();
  for (const scope of ["acme/_Group", "acme/_Role"]) {
    await ana.access.setPolicy(scope, { cap: ["Comment"] });
    expect(await may("ana", `${scope}/x`)).toEqual(["Comment"]);
  }
  await expect(ana.access.createGroup("acme", "_Policy")).rejects.toMatchObject({ code: "InvalidPath" });
  await mesh.access.setPolicy("Admin/_Identity", { publicRead: true });
  expect((await ana.access.identities()).map(({ id }) => id)).not.toContain("_Policy");
});

test("creating a satellite needs Update on its owner, a comment needs Comment, and an Editor cannot grant roles", async () => {
  const { ana, ben } = await company();
  await ana.access.grant("acme/plans/1", "ben", "Commenter");
  await ben.node(Note, "acme/plans/1/_Comment/1").create({ text: "Nice." });
  const notification = "acme/plans/1/_Notification/1";
  await expect(ben.node(Note, notification).create({ text: "" })).rejects.toMatchObject(denied("Update", notification));
  await ana.access.grant("acme", "ben", "Editor");
  await expect(ben.access.grant("acme", "ben", "Admin")).rejects.toMatchObject(denied("All", "acme"));
});

test("a job runs with its launcher's rights, and changing it needs Update", async () => {
  const peek = defineJob("peek")
    .retries({ attemptsMax: 1 })
    .run(async (job) => (await job.mesh.node(Note, "acme/plans/1").get()).content.text);
  const { mesh, ana, ben } = await company({}, { jobs: [peek] });
  await expect(ben.jobs.enqueue(peek, undefined, { partition: "acme" })).rejects.toMatchObject({
    permission: "Execute",
  });
  const handle = await ana.jobs.enqueue(peek, undefined, { partition: "acme" });
  expect(await handle.result()).toBe("secret");
  expect([(await ana.jobs.list()).items.length, (await ben.jobs.list()).items, (await mesh.jobs.list()).items]).toEqual(
    [1, [], []],
  );
  await ana.access.grant("acme", "ben", "Viewer");
  await expect(ben.jobs.at(handle.path).retry()).rejects.toMatchObject(denied("Update", handle.path));
});

test("a grant revoked on one host ends a live subscription on another, before any later change is delivered", async () => {
  const { heddle, ana } = await company({ log: "EventStoreDB" });
  await ana.access.grant("acme", "ben", "Viewer");
  const seen: unknown[] = [];
  (await heddle.openAnother())
    .as("ben")
    .node(Note, "acme/plans/1")
    .changes$.subscribe({ next: (node) => seen.push(node.content.text), error: ({ code }) => seen.push(code) });
  await until(() => seen.length === 1);
  await ana.access.revoke("acme", "ben", "Viewer");
  await ana.node(Note, "acme/plans/1").update(() => ({ text: "not for Ben" }));
  await until(() => seen.length > 1);
  expect(seen).toEqual(["secret", "AccessDenied"]);
});

test("the CLI manages users, partitions, groups, roles, grants and policies", async () => {
  const { json, open } = await install();
  await open();
  for (const command of [
    "users add ana",
    "partitions add acme",
    "groups add acme team",
    "groups join acme/_Group/team ana",
    "access role acme Clerk Read Update Export",
    "access grant acme acme/_Group/team Clerk",
    "access policy acme/ledger --cap Read Export",
  ]) {
    await json(...command.split(" "));
  }
  expect(await json("access", "check", "acme/ledger/1", "ana")).toEqual(["Read", "Export"]);
  expect((await json("access", "show", "acme")).grants).toEqual([
    { subject: "owner", roles: { Admin: "granted" } },
    { subject: "acme/_Group/team", roles: { Clerk: "granted" } },
  ]);
});
