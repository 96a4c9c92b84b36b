import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { bindingPath, storageBinding } from "../../../domain/documents/binding/binding.ts";
import { afterwards, scratchFolder, writeFiles } from "../../support/scratch.ts";
import { mailOf } from "../support/documents.ts";
import { erase } from "../support/erasure.ts";
import { startHost, startWorkers } from "../support/quick-host.ts";

const workers = startWorkers();
const store = dirname(scratchFolder());
let mesh;
let count = 0;

beforeAll(async () => {
  const host = await startHost(workers, {
    disk: { kind: "folder", path: store },
    alias: { kind: "folder", path: store },
  });
  afterwards(host.close);
  mesh = host.mesh;
});

const POST = { "post/hr/pay.txt": "Pay", "post/menu.txt": "Menu" };

/** Paths are relative to a scratch folder. The user is a Viewer of a new partition. */
async function given(files: Record<string, string | Uint8Array> = POST) {
  const [top, partition, user] = [scratchFolder(files), `firm${++count}`, `user${count}`];
  await mesh.access.createPartition(partition);
  await mesh.access.createUser(user);
  await mesh.access.grant(partition, user, "Viewer");
  const at = (path: string) => join(top, path);
  const texts = async (who) =>
    (await who.documents.list({ partition, text: true })).items
      .map(({ text }) => text.trim().split("\n").at(-1))
      .sort();
  const nameOf = async (folder: string) => (await mesh.storage.attachFolder(at(folder), { partition })).name;
  return {
    top,
    at,
    partition,
    user,
    nameOf,
    ingest: (folder: string, root?: string) => mesh.ingest(at(folder), { partition, root }),
    write: (more) => writeFiles(top, more),
    move(from: string, to: string) {
      mkdirSync(dirname(at(to)), { recursive: true });
      renameSync(at(from), at(to));
    },
    deny: async (folder: string, path = "") =>
      mesh.access.deny(`${partition}/_Ingest/${await nameOf(folder)}/${path}`, user, "Viewer"),
    all: () => texts(mesh),
    seen: () => texts(mesh.as(user)),
  };
}

describe("overlapping folders", () => {
  test.each([
    ["by its path", "post/hr", undefined],
    ["through a link", "link", undefined],
    ["as a root of the folder above both", ".", "post/hr"],
  ])("a subfolder that is ingested %s is read through the attached folder", async (_, folder, root) => {
    const { at, ingest, write, deny, all, seen } = await given();
    symlinkSync(at("post/hr"), at("link"));
    await ingest("post");
    await deny("post", "hr");
    write({ "post/hr/bonus.txt": "Bonus" });
    expect(await ingest(folder, root)).toMatchObject({ files: 2, parsed: 1 });
    expect([await all(), await seen()]).toEqual([["Bonus", "Menu", "Pay"], ["Menu"]]);
  });

  test("a subfolder is known inside a folder that was renamed", async () => {
    const { ingest, move, deny, all, seen } = await given();
    await ingest("post");
    await deny("post", "hr");
    move("post", "mail");
    await ingest("mail/hr");
    expect([await all(), await seen()]).toEqual([["Menu", "Pay"], ["Menu"]]);
  });

  test("a parent reads an attached folder through that binding, and erasing by path finds every version", async () => {
    const { ingest, write, deny, all, seen, partition, nameOf } = await given({
      "post/hr/cv.txt": "CV 1",
      "post/m.txt": "Menu",
    });
    await ingest("post/hr");
    await deny("post/hr", "cv.txt");
    write({ "post/hr/cv.txt": "CV 2" });
    expect(await ingest("post")).toMatchObject({ files: 2, documents: 2, parsed: 2 });
    expect([await all(), await seen()]).toEqual([["CV 2", "Menu"], ["Menu"]]);
    await expect(deny("post", "hr/cv.txt")).rejects.toThrow(`${await nameOf("post/hr")}/cv.txt`);

    await erase(mesh, "hr/cv.txt");
    const { items } = await mesh.query(`namespace:${partition}/_Ingest scope:descendants nodeType:Document`);
    expect(items.map(({ content }) => content.status).sort()).toEqual(["erased", "erased", "indexed"]);
  });

  test("the denials of an inner folder hold when its parent is renamed, when it is rotated, and when it is detached", async () => {
    const { ingest, write, move, deny, all, seen, nameOf } = await given();
    await ingest("post/hr");
    await deny("post/hr");
    await ingest("post");
    move("post", "mail");
    await ingest("mail");
    expect([await all(), await seen()]).toEqual([["Menu", "Pay"], ["Menu"]]);
    const inner = await nameOf("mail/hr");
    move("mail/hr", "mail/hr-old");
    write({ "mail/hr/new.txt": "New" });
    await ingest("mail");
    expect([await all(), await seen()]).toEqual([["Menu", "New", "Pay"], ["Menu"]]);
    await mesh.storage.detach(inner);
    await ingest("mail");
    expect([await all(), await seen()]).toEqual([["Menu", "New", "Pay"], ["Menu"]]);
  });

  test("a container of a store is attached once in a partition, and its folders are read through it", async () => {
    const { top, partition, nameOf } = await given();
    const attachment = { name: partition, store: "disk", container: basename(top), partition };
    await mesh.storage.attach(attachment);
    await mesh.storage.attach(attachment);
    await expect(mesh.storage.attach({ ...attachment, name: "twin", store: "alias" })).rejects.toMatchObject({
      code: "NodeAlreadyExists",
      message: expect.stringContaining(`through ${partition}`),
    });
    expect([await nameOf("."), await nameOf("post/hr")]).toEqual([partition, partition]);
  });

  test.each([
    ["post", "post/hr"],
    ["post/hr", "post/hr"],
    ["post", "post"],
  ])(
    "files that 0.1.0 attached twice keep one place and their denials (ingesting %s, beside %s)",
    async (folder, second) => {
      const { at, ingest, deny, all, seen, partition, user } = await given();
      await ingest("post");
      await deny("post", "hr/pay.txt");
      const [name, container] = [`a-${partition}`, { kind: "folder", path: at(second) } as const];
      const attach = { type: "Attach", container, partition } as const;
      await hostOf(mesh).streams.execute(storageBinding, bindingPath(name), attach, { actor: "owner" });
      await mesh.access.grant(`${partition}/_Ingest/${name}`, "service:ingest", "Editor");
      if (second === "post") await mesh.storage.ingest(name);
      await ingest(folder);
      expect([await all(), await seen()]).toEqual([["Menu", "Pay"], ["Menu"]]);
      const place = `${partition}/_Ingest/${name}/${second === "post" ? "hr/" : ""}pay.txt`;
      expect(await mesh.access.permissions(place, user)).toEqual([]);
    },
  );
});

describe("a denial follows", () => {
  test("a file, and an attachment, that is renamed or moved", async () => {
    const mail = mailOf({ text: "Mail", attachments: [{ name: "scan.txt", bytes: Buffer.from("Scan") }] });
    const { ingest, move, deny, all, seen } = await given({ "post/in/7.eml": mail, "post/cafe\u0301.txt": "Bill" });
    await ingest("post");
    await deny("post", "in/7.eml/scan.txt");
    await deny("post", "café.txt");
    move("post/in/7.eml", "post/done/8.eml");
    move("post/cafe\u0301.txt", "post/bill.txt");
    await ingest("post");
    move("post/done", "post/2027");
    await ingest("post/2027");
    expect([await all(), await seen()]).toEqual([["Bill", "Mail", "Scan"], ["Mail"]]);
  });

  test("an attached folder that is moved into another", async () => {
    const { ingest, move, deny, seen } = await given({ "hr/pay.txt": "Pay", "post/menu.txt": "Menu" });
    for (const folder of ["hr", "post"]) await ingest(folder);
    await deny("hr");
    move("hr", "post/hr");
    expect([await ingest("post"), await seen()]).toMatchObject([{ files: 2 }, ["Menu"]]);
  });

  test("no files that are moved out of its folder, into one that already existed", async () => {
    const { ingest, move, deny, seen } = await given({ "post/hr/2027/pay.txt": "Pay", "post/open/menu.txt": "Menu" });
    await ingest("post");
    await deny("post", "hr");
    move("post/hr/2027", "post/open/2027");
    await ingest("post");
    expect(await seen()).toEqual(["Menu", "Pay"]);
  });

  test("a subfolder that is rotated, and not a file that is taken out of it", async () => {
    const { ingest, write, move, deny, seen } = await given(POST);
    await ingest("post");
    await deny("post", "hr");
    move("post/hr", "post/hr-old");
    write({ "post/hr/pay.txt": "New pay", "post/hr-old/late.txt": "Late" });
    await ingest("post");
    expect(await seen()).toEqual(["Menu"]);
    move("post/hr/pay.txt", "post/open/pay.txt");
    await ingest("post");
    expect(await seen()).toEqual(["Menu", "New pay"]);
  });

  test.each([
    ["new.txt", ["hr", "hr-old"]],
    ["new.txt", ["hr-old", "hr"]],
    ["pay.txt", ["hr", "hr-old"]],
    ["pay.txt", ["hr-old", "hr"]],
  ])("an attached folder that is rotated, if the new one holds %s and the order is %j", async (file, order) => {
    const { ingest, write, move, deny, all, seen } = await given({ "hr/pay.txt": "Pay" });
    await ingest("hr");
    await deny("hr");
    move("hr", "hr-old");
    write({ [`hr/${file}`]: "New" });
    for (const folder of order) await ingest(folder);
    expect([await all(), await seen()]).toEqual([["New", "Pay"], []]);
  });
});

test("a denial under a folder's plain name applies if it was set before the folder was attached, and is refused afterwards", async () => {
  const { ingest, seen, partition, user, nameOf } = await given();
  const plain = `${partition}/_Ingest/post`;
  await mesh.access.deny(`${plain}/hr`, user, "Viewer");
  await ingest("post");
  expect(await seen()).toEqual(["Menu"]);

  const real = `${partition}/_Ingest/${await nameOf("post")}`;
  await expect(mesh.access.deny(`${plain}/menu.txt`, user, "Viewer")).rejects.toThrow(`${real}/menu.txt`);
  await expect(mesh.access.setPolicy(plain, { cap: [] })).rejects.toMatchObject({ code: "InvalidArgument" });
  await mesh.access.revoke(`${plain}/hr`, user, "Viewer");
  await mesh.access.deny(`${partition}/_Ingest/later/hr`, user, "Viewer");
});
