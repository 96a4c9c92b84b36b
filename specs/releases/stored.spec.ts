import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { hostOf } from "../../adapters/sdk/owners-mesh.ts";
import { statement } from "../../projections/kernel/sql.ts";
import { pathOf, readLog, streamOf } from "../../services/kernel/streams/records.ts";
import { documentsOf } from "../documents/support/listing.ts";
import { historyOf, install } from "../support/installation.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { FILES, optionsFor } from "./denials-app.ts";
import { awaitGo, Order, ship } from "./fixture-app.ts";

const STORED = packageFile("specs/fixtures/stored");
const DENIALS = packageFile("specs/fixtures/denials");
const CORRECTIONS = packageFile("specs/fixtures/corrections");

const fixtureAt = (fixture: string) => ({
  digest: JSON.parse(readFileSync(join(fixture, "digest.json"), "utf8")),
  unpack(name: string, folder: string): string {
    writeFileSync(join(folder, name), gunzipSync(readFileSync(join(fixture, `${name}.gz`))));
    return join(folder, name);
  },
});

describe.each(readdirSync(STORED))("the data that Heddle %s stored", (release) => {
  const { digest, unpack } = fixtureAt(join(STORED, release));

  test("its export can be imported, and gives the same digest", async () => {
    const mesh = await (await install({ database: "unused" })).open({ runJobs: false });
    expect(await mesh.importLog(unpack("export.jsonl", scratchFolder()))).toEqual(digest);
  });

  test("its log verifies, every node and document can be read, and its parked jobs resume after their steps", async () => {
    const heddle = await install();
    unpack("log.sqlite", heddle.store.data);
    const mesh = await heddle.open({ types: [Order], jobs: [ship, awaitGo] });
    expect(await mesh.audit.verify(digest.digest)).toMatchObject({ ok: true });

    const { log, kinds, streams, readModels } = hostOf(mesh);
    const stored = new Set<string>();
    for await (const records of readLog(log, kinds.prefixes)) for (const { stream } of records) stored.add(stream);
    const rows = await readModels.query((sql) => sql.query(statement("select path from heddle.nodes")), "everyHost");
    const listed = new Set(rows.map(({ path }) => path));
    for (const stream of stored) {
      const [path, kind] = [pathOf(stream), kinds.of(pathOf(stream))];
      const { state } = await streams.read(kind, path);
      expect([streamOf(kind.category, path), state !== null, listed.has(path)]).toEqual([stream, true, true]);
    }

    expect((await mesh.as("ana").node(Order, "default/orders/1").get()).content.notes).toEqual(["called back"]);
    const mail = await mesh.documents.get("reservation.eml", { text: true });
    expect(mail).toMatchObject({ status: "indexed", text: expect.stringContaining("deux chambres") });
    expect(JSON.stringify(await mesh.labels.annotations("reservation.eml"))).toContain("Confirmed by phone.");
    expect((await mesh.documents.get("DOC-2023-0112.txt")).status).toBe("erased");

    const waiting = mesh.jobs.at("default/_Job/waiting");
    await waiting.signal("go", 7);
    expect(await waiting.result()).toEqual({ index: 0, value: 7 });
    const [question] = (await mesh.as("ana").inbox.list()).items;
    await mesh.as("ana").inbox.answer(question.path, "Mill Lane");
    const { items: shipments } = await mesh.jobs.list({ jobType: "ship" });
    expect(shipments).toHaveLength(1);
    const packed = (await historyOf(mesh, shipments[0].path)).find(({ data }) => data.name === "pack");
    expect(await mesh.jobs.at(shipments[0].path).result()).toEqual({ parcel: packed.data.result, street: "Mill Lane" });
    expect(heddle.warnings).toEqual([]);
  });
});

describe.each(readdirSync(DENIALS))("the denials that Heddle %s stored", (release) => {
  const { digest, unpack } = fixtureAt(join(DENIALS, release));

  test.each(["log", "export"])(
    "still apply when loaded from its %s, and cover attachments, later versions and jobs",
    async (form) => {
      const heddle = await install();
      if (form === "log") unpack("log.sqlite", heddle.store.data);
      else await heddle.json("audit", "import", unpack("export.jsonl", scratchFolder()));
      const store = scratchFolder(FILES);
      const mesh = await heddle.open(optionsFor(store));
      const [ben, cy] = [mesh.as("ben"), mesh.as("cy")];
      const textsFor = async (user) => (await documentsOf(user)).map(({ text }) => text).join();

      expect(await textsFor(cy)).toMatch(/(?=.*soup)(?=.*oboe)(?=.*bassoon)(?=.*clarinet)/s);
      expect(await textsFor(ben)).toBe("The canteen serves soup.");
      writeFiles(store, { "acme/review.txt": "The second review of the oboe player." });
      expect(await mesh.storage.ingest("post")).toMatchObject({ parsed: 1 });
      expect(await textsFor(cy)).toContain("second review");
      expect(await textsFor(ben)).toBe("The canteen serves soup.");

      await expect(ben.node("acme/payroll/ida").get()).rejects.toMatchObject({ code: "AccessDenied" });
      expect(await ben.jobs.at("acme/_Job/report").get()).toMatchObject({ status: "parked", isWithheld: true });
      await mesh.jobs.at("acme/_Job/report").signal("go");
      expect(await cy.jobs.at("acme/_Job/report").result()).toContain("xylophone");
      expect(await mesh.audit.verify(digest.digest)).toMatchObject({ ok: true });
      expect(heddle.warnings).toEqual([]);
    },
  );
});

describe.each(readdirSync(CORRECTIONS))("the corrections that Heddle %s stored", (release) => {
  const { digest, unpack } = fixtureAt(join(CORRECTIONS, release));

  test("are in its export", async () => {
    const mesh = await (await install({ database: "unused" })).open({ runJobs: false });
    expect(await mesh.importLog(unpack("export.jsonl", scratchFolder()))).toEqual(digest);
  });

  test("all hold before and after relabelling, which gives the documents new labels and fields", async () => {
    const heddle = await install();
    unpack("log.sqlite", heddle.store.data);
    const mesh = await heddle.open();
    async function correctedLabels() {
      const [letter, bill] = [await mesh.labels.get("letter.txt"), await mesh.labels.get("bill.txt")];
      const roleOf = ({ persons }, name: string) => persons.find((person) => person.name === name)?.role;
      expect(letter.messageType.name).toBe("complaint");
      expect([roleOf(letter, "Peter Lindgren"), roleOf(letter, "Greta Moss")]).toEqual(["witness", undefined]);
      expect(roleOf(bill, "Nora Fielding")).toBe("applicant");
      expect(bill.addresses.find(({ text }) => text.includes("Vine Terrace")).kind).toBe("loss-location");
      return bill;
    }

    const before = await correctedLabels();
    await mesh.labels.learn();
    const after = await correctedLabels();
    expect(after.model).not.toBe(before.model);
    expect(after.fields).toMatchObject({
      number: { value: "HR-20418" },
      date: { value: "2027-03-05" },
      total: { value: "240.00", currency: "GBP" },
    });
    expect((await mesh.persons.list({ name: "Peter Lindgren" })).items).toMatchObject([{ roles: ["witness"] }]);
    expect(await mesh.audit.verify(digest.digest)).toMatchObject({ ok: true });
    expect(heddle.warnings).toEqual([]);
  });
});
