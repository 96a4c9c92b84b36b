import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { grant } from "../../../domain/kernel/access/kinds.ts";
import { grantPath } from "../../../domain/kernel/access/subjects.ts";
import { install } from "../../support/installation.ts";

const REFUSED = { code: "Conflict", message: expect.stringContaining("nobody to administer") };

async function company() {
  const mesh = await (await install({ database: "unused" })).open();
  for (const id of ["ana", "ben"]) await mesh.access.createUser(id);
  await mesh.access.createPartition("acme", { owner: "ana" });
  return { mesh, ana: mesh.as("ana").access, ben: mesh.as("ben").access };
}

test("a partition's only Admin cannot lose the role, directly or through a broader subject, until there is another Admin", async () => {
  const { ana, ben } = await company();
  await expect(ana.revoke("acme", "ana", "Admin")).rejects.toMatchObject(REFUSED);
  for (const subject of ["ana", "Public", "Anonymous"]) {
    await expect(ana.deny("acme", subject, "Admin")).rejects.toMatchObject(REFUSED);
  }
  await ana.grant("acme", "ben", "Admin");
  await ana.deny("acme", "ana", "Admin");
  expect(await ana.permissions("acme")).toEqual([]);
  await expect(ben.revoke("acme", "ben", "Admin")).rejects.toMatchObject(REFUSED);
});

test("changing a group or a role cannot remove the last Admin, even of another partition", async () => {
  const { ana, ben } = await company();
  const barred = await ben.createGroup("ben", "barred");
  await ana.deny("acme", barred, "Admin");
  await expect(ben.addMember(barred, "ana")).rejects.toMatchObject(REFUSED);

  const board = await ana.createGroup("acme", "board");
  await ana.addMember(board, "ana");
  await ana.defineRole("acme", "Chief", await ana.permissions("acme"));
  await ana.grant("acme", board, "Chief");
  await ana.revoke("acme", "ana", "Admin");
  await expect(ana.removeMember(board, "ana")).rejects.toMatchObject(REFUSED);
  await expect(ana.defineRole("acme", "Chief", ["Read"])).rejects.toMatchObject(REFUSED);
  expect(await ana.permissions("acme")).toContain("Delete");
});

test("a disabled Admin does not count as a successor, and disabling the only Admin gives nobody else the partition", async () => {
  const { mesh, ana } = await company();
  await ana.grant("acme", "ben", "Admin");
  await mesh.access.setDisabled("ben", true);
  await expect(ana.revoke("acme", "ana", "Admin")).rejects.toMatchObject(REFUSED);
  await mesh.access.setDisabled("ben", false);
  await ana.revoke("acme", "ana", "Admin");
  await mesh.access.setDisabled("ben", true);
  await expect(ana.grant("acme", "ana", "Admin")).rejects.toMatchObject({ code: "AccessDenied" });
});

test("when two Admins step down at once, one of them remains", async () => {
  const { ana, ben } = await company();
  await ana.grant("acme", "ben", "Admin");
  const outcomes = await Promise.allSettled([ana.revoke("acme", "ana", "Admin"), ben.revoke("acme", "ben", "Admin")]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("the owner of a partition that has no Admin can appoint one, and can read nothing until then", async () => {
  const { mesh, ana, ben } = await company();
  const denial = { scope: "acme", subject: "ana", role: "Admin", standing: "denied" };
  await hostOf(mesh).access.change(grant, grantPath("acme", "ana"), denial, { actor: "ana" });
  expect(await ana.permissions("acme")).toEqual([]);
  await expect(ben.grant("acme", "ben", "Admin")).rejects.toMatchObject({ code: "AccessDenied" });
  await ana.grant("acme", "ben", "Admin");
  await expect(ana.grant("acme", "ana", "Admin")).rejects.toMatchObject({ code: "AccessDenied" });
});
