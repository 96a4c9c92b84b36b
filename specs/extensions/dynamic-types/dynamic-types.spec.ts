import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { eventTypesOf, install } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const seatsUpTo = (most) =>
  `import { z } from "zod";\nconst most: number = ${most};\nexport default z.object({ seats: z.int().max(most), tags: z.array(z.string()).default([]) });`;

async function compile(mesh, source, name = "Room") {
  await mesh.types.write(name, source);
  return mesh.types.compiled(name);
}

const fits = (type, seats) => type.schema.safeParse({ seats }).success;

test("a type is compiled, keeps its last good release through an error, can be pinned, and survives a restart", async () => {
  const heddle = await install();
  const mesh = await heddle.open();
  expect(await compile(mesh, seatsUpTo(10))).toMatchObject({ status: "Ok", lastGoodRelease: 1 });
  await mesh.types.write("Room", seatsUpTo(10));
  expect(await eventTypesOf(mesh, "Admin/_NodeType/Room")).toEqual([
    "TypeSourceWritten",
    "CompilationRequested",
    "CompilationBegun",
    "CompilationEnded",
  ]);
  const Room = await mesh.types.load("Room");
  expect((await mesh.node(Room, "default/a").create({ seats: 4 })).content).toEqual({ seats: 4, tags: [] });
  await expect(mesh.node(Room, "default/b").create({ seats: 11 })).rejects.toMatchObject({ code: "ValidationFailed" });

  expect(await compile(mesh, seatsUpTo('"many"'))).toMatchObject({
    status: "Error",
    lastGoodRelease: 1,
    diagnostics: [{ code: "TS2322", line: 2, column: 7, message: "Type 'string' is not assignable to type 'number'." }],
  });
  expect([fits(Room, 10), fits(Room, 11)]).toEqual([true, false]);
  await expect(mesh.types.pin("Room", 2)).rejects.toThrow(/did not compile/);

  await compile(mesh, seatsUpTo(20));
  expect(fits(Room, 20)).toBe(true);
  await mesh.types.pin("Room", 1);
  expect([fits(Room, 20), (await mesh.types.release("Room", 1)).source]).toEqual([false, seatsUpTo(10)]);
  await mesh.close();

  const room = (await heddle.open()).node("default/a");
  await expect(room.mergePatch({ seats: 11 })).rejects.toMatchObject({ code: "ValidationFailed" });
  expect((await room.mergePatch({ seats: 10 })).content.seats).toBe(10);
  expect(heddle.warnings).toEqual([]);
});

test("every host picks up a release that another has compiled", async () => {
  const heddle = await install({ log: "EventStoreDB" });
  const [compiling, other] = [await heddle.open(), await heddle.openAnother({ runJobs: false })];
  await compile(compiling, seatsUpTo(10));
  const Room = await other.types.load("Room");
  await compile(compiling, seatsUpTo(20));
  await until(() => fits(Room, 20));
  expect(heddle.warnings).toEqual([]);
});

describe("on one host", () => {
  const Lookalike = defineNodeType("Lookalike", z.object({ source: z.string() }));
  let mesh;
  beforeAll(async () => {
    mesh = await (await install()).open({ types: [Lookalike] });
  });

  test.each([
    ["imports anything but zod", 'import fs from "node:fs"; export default fs;', /node:fs/],
    ["uses Node's globals", "export default process.env;", /process/],
    ["requires past the type check", 'declare const require: any; require("fs"); export default 1;', /only "zod"/],
    ["exports no schema", "export default { seats: 1 };", /must be a zod schema/],
  ])("a source that %s is an Error", async (_, source, message) => {
    const { status, diagnostics } = await compile(mesh, source, "Odd");
    expect([status, diagnostics[0].message]).toEqual(["Error", expect.stringMatching(message)]);
    await expect(mesh.types.load("Odd")).rejects.toMatchObject({ code: "InvalidNodeType" });
  });

  test("a compilation that times out is Unavailable, and names the stage", async () => {
    expect(await compile(mesh, "for (let n = 1; n > 0; ) n = 1;\nexport default 1;", "Endless")).toMatchObject({
      status: "Unavailable",
      diagnostics: [{ message: expect.stringMatching(/"load".*more than 2000 ms/) }],
    });
  });

  test("neither owning a partition nor writing in Admin gives access to a type's source", async () => {
    const content = { source: seatsUpTo(1) };
    await mesh.access.createUser("ana");
    const ana = mesh.as("ana");
    await expect(ana.types.write("Mine", content.source)).rejects.toMatchObject({
      permission: "Compile",
      path: "Admin",
    });
    await mesh.access.defineRole("Admin", "Clerk", ["Read", "Create", "Update", "Delete"]);
    await mesh.access.grant("Admin", "ana", "Clerk");
    await ana.node(Lookalike, "ana/types/Mine").create(content);
    const routes = [
      () => ana.types.write("Mine", content.source),
      () => ana.types.recompile("Odd"),
      () => ana.types.pin("Odd"),
      () => ana.node(Lookalike, "Admin/_NodeType/Mine").create(content),
      () => ana.node("Admin/_NodeType/Odd").update(() => content),
      () => ana.node("ana/types/Mine").copyTo("Admin/_NodeType/Mine"),
      () => ana.node("ana/types").copyTo("Admin/_NodeType"),
      () => ana.node("ana/types").moveTo("Admin/_NodeType"),
    ];
    for (const route of routes) await expect(route()).rejects.toThrow(/Compile on Admin|built-in/);
    const imported = await ana.nodes.import([{ path: "Admin/_NodeType/Mine", nodeType: "Lookalike", content }]);
    expect(imported).toMatchObject({ created: 0, refused: 1 });
    await expect(mesh.types.get("Mine")).rejects.toMatchObject({ code: "NodeNotFound" });
  });
});

test("a right that is revoked between the request and the run stops the compilation", async () => {
  const heddle = await install({ database: "unused" });
  const writer = await heddle.open({ runJobs: false });
  await writer.access.createUser("ana");
  await writer.access.grant("Admin", "ana", "Editor");
  await writer.as("ana").types.write("Room", seatsUpTo(1));
  await writer.access.revoke("Admin", "ana", "Editor");
  expect((await writer.types.get("Room")).status).toBe("Pending");
  await writer.close();
  expect(await (await heddle.open()).types.compiled("Room")).toMatchObject({
    status: "Unavailable",
    diagnostics: [{ message: "ana lacks the permission Compile on Admin." }],
  });
});
