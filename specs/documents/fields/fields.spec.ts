import { jest } from "@jest/globals";
import { csvLine } from "../../../adapters/cli/csv.ts";
import { hostOf } from "../../../adapters/sdk/owners-mesh.ts";
import { statement } from "../../../projections/kernel/sql.ts";
import { tableOf } from "../../../services/documents/reading/table.ts";
import { scratchFolder, until } from "../../support/scratch.ts";
import { drawnPdf } from "../support/documents.ts";
import { erase } from "../support/erasure.ts";
import { useQuickHost } from "../support/quick-host.ts";
import { BILLS, ciiOf } from "./samples.ts";

let mesh;
const workers = useQuickHost((opened) => {
  mesh = opened;
});

/** Draws all captions first and all values afterwards, as form printers do. */
const formPdf = (xml?: string) =>
  drawnPdf(async (pdf, font) => {
    const page = pdf.addPage([600, 800]);
    const pieces = [
      ["Glaserei Thal GmbH", 50, 760],
      ["Rechnungsnummer", 50, 700],
      ["Rechnungsdatum", 300, 700],
      ["Nettobetrag", 50, 420],
      ["Rechnungsbetrag", 50, 400],
      ["100,00 EUR", 450, 420],
      ["118,00 EUR", 450, 400],
      ["06.04.2027", 300, 686],
      ["R-5", 50, 686],
    ] as const;
    for (const [text, x, y] of pieces) page.drawText(text, { x, y, font, size: 10 });
    if (xml) await pdf.attach(new Uint8Array(Buffer.from(xml)), "factur-x.xml");
  });

const slip = (code: string, job: string) => `Invoice no. ${code}\nJob ticket: ${job}\nGrand total: 20.00 EUR`;

const fieldsOf = async (name: string) => (await mesh.documents.get(name)).fields;
const pathsWith = async (...field: string[]) =>
  (await mesh.documents.list({ field, partition: "default" })).items.flatMap(({ paths }) => paths).sort();

beforeAll(async () => {
  await mesh.ingest(
    scratchFolder({
      "form.pdf": await formPdf(),
      "hybrid.pdf": await formPdf(ciiOf()),
      "garage.txt": BILLS[0].text,
      "roofer.txt": BILLS[1].text,
      "slip-0.txt": slip("S-0", "J-900"),
      "slip-1.txt": slip("S-1", "J-901"),
      "slip-2.txt": slip("S-2", "J-902"),
      "vague.txt": "Invoice date: 04/03/2025",
    }),
  );
  await mesh.access.createPartition("other", { owner: "owner" });
  await mesh.ingest(scratchFolder({ "slip-3.txt": slip("S-3", "J-903") }), { partition: "other" });
}, 120_000);

test("a PDF's fields follow its layout, and have their span, page and box", async () => {
  const { fields, text } = await mesh.documents.get("form.pdf", { text: true });
  expect(fields).toMatchObject({ number: { value: "R-5" }, date: { value: "2027-04-06" } });
  expect(fields.total).toMatchObject({ type: "amount", value: "118.00", currency: "EUR", page: 1 });
  expect(text.slice(...fields.total.span)).toBe("118,00 EUR");
  expect(fields.total.box).toMatchObject({ x: expect.closeTo(0.75, 1), y: expect.closeTo(0.49, 1) });
  expect((await mesh.labels.get("form.pdf")).fields).toEqual(fields);
});

const EMBEDDED = {
  issuer: { type: "name", value: "Glas & Rahmen GmbH", confidence: 1 },
  total: { type: "amount", value: "119.00", currency: "EUR", confidence: 1 },
  date: expect.objectContaining({ value: "2027-04-06", confidence: 1, page: 1 }),
};

test("embedded invoice data wins over the page", async () => {
  expect(await fieldsOf("hybrid.pdf")).toMatchObject(EMBEDDED);
});

test("a PDF that was parsed without its invoice data gets it from its attachment's stored text", async () => {
  const { extract } = workers.extractor;
  jest
    .spyOn(workers.extractor, "extract")
    .mockImplementationOnce(async (bytes) => ({ ...(await extract(bytes)), stated: undefined }));
  await mesh.access.createPartition("old", { owner: "owner" });
  await mesh.ingest(scratchFolder({ "old.pdf": await formPdf(`${ciiOf()}\n`) }), { partition: "old" });
  await mesh.taxonomy.remove("fields", "iban", { partition: "old" });
  await mesh.labels.learn({ partition: "old" });
  expect(await fieldsOf("old.pdf")).toMatchObject(EMBEDDED);
  expect(await fieldsOf("old.pdf")).not.toHaveProperty("iban");
});

test.each([
  [["number=pr 20418"], ["garage.txt"]],
  [["issuer=cedar RIDGE"], ["roofer.txt"]],
  [["issuer=ced"], []],
  [["iban"], ["garage.txt", "hybrid.pdf"]],
  [["total=570"], ["garage.txt"]],
  [
    ["total>118", "total<=2261.15"],
    ["garage.txt", "hybrid.pdf", "roofer.txt"],
  ],
  [["total>=500 USD"], ["roofer.txt"]],
  [["date=2027-03"], ["garage.txt"]],
  [["date>2027-03"], ["form.pdf", "hybrid.pdf"]],
  [["date<=2027-02"], ["roofer.txt", "vague.txt"]],
  [["date<2027"], ["vague.txt"]],
  [["number=' or true --"], []],
])("the filter %j lists %j", async (field, paths) => {
  expect(await pathsWith(...field)).toEqual(paths);
});

test("a search takes the same filters, and a filter that nothing could pass is refused", async () => {
  const hits = await mesh.documents.search("invoice", { field: ["total>1000"] });
  expect(hits.map(({ paths }) => paths)).toEqual([["roofer.txt"]]);
  const malformed = ["total>much", "total=", "Total", "date>2027-13", "total==570", "total=>570", "total>1.000"];
  for (const filter of [...malformed, "date=05.03.2027", "date=2027-02-30", "total=1.190,00 €", "number>5"]) {
    const refusal = { code: "InvalidArgument", message: expect.stringContaining(filter) };
    await expect(pathsWith(filter)).rejects.toMatchObject(refusal);
    await expect(mesh.documents.search("invoice", { field: [filter] })).rejects.toMatchObject(refusal);
  }
  await mesh.access.createUser("ben");
  expect((await mesh.as("ben").documents.list({ field: ["number>5"] })).items).toEqual([]);
});

test("an uncertain field waits for review, and its correction survives relabelling and a rebuild", async () => {
  const doubts = async () =>
    (await mesh.labels.review()).items.filter(({ about, paths }) => about === "field" && paths[0] === "vague.txt");
  expect(await doubts()).toMatchObject([{ name: "date", value: "2025-03-04", span: [14, 24] }]);
  const { path } = await mesh.labels.correct("vague.txt", { field: "date", value: "3 April 2025" });
  await mesh.labels.correct("garage.txt", { notField: "iban" });
  expect(await doubts()).toEqual([]);

  await mesh.taxonomy.define("fields", "date", { description: "When it was written." });
  expect((await mesh.labels.learn()).relabelled).toBeGreaterThan(0);
  await hostOf(mesh).readModels.rebuild();
  expect(await fieldsOf("vague.txt")).toEqual({
    date: { type: "date", value: "2025-04-03", confidence: 1, correction: path },
  });
  expect([await pathsWith("date=2025-04-03"), await pathsWith("iban")]).toEqual([["vague.txt"], ["hybrid.pdf"]]);
  await mesh.labels.withdraw(path);
  expect((await fieldsOf("vague.txt")).date.value).toBe("2025-03-04");
});

test("a partition adds a field of its own, and no model runs for it", async () => {
  const label = jest.spyOn(workers.models, "label");
  const job = { type: "identifier", description: "The workshop's job.", captions: ["job ticket"] };
  expect((await mesh.taxonomy.define("fields", "job", job)).fields.at(-1)).toMatchObject({ ...job, from: "partition" });
  await mesh.labels.learn();
  expect([await pathsWith("job=J-902"), label.mock.calls]).toEqual([["slip-2.txt"], []]);
  expect(await fieldsOf("slip-3.txt")).not.toHaveProperty("job");

  for (const change of [{ examples: ["x"] }, { captions: [] }, { messageTypes: ["ode"] }]) {
    await expect(mesh.taxonomy.define("fields", "job", change)).rejects.toMatchObject({ code: "InvalidArgument" });
  }
  await mesh.taxonomy.remove("fields", "job");
  await mesh.labels.learn();
  expect(await pathsWith("job")).toEqual([]);
});

test("two corrections that agree teach their partition alone, until one of their documents is erased", async () => {
  const numberOf = async (name: string) => (await fieldsOf(name)).number.value;
  await mesh.labels.correct("slip-1.txt", { field: "number", value: "J-901" });
  await mesh.labels.learn();
  expect(await numberOf("slip-2.txt")).toBe("S-2");
  await mesh.labels.correct("slip-0.txt", { field: "number", value: "J-900" });
  expect((await mesh.labels.learn()).versions).toEqual([]);
  await mesh.labels.learn({ partition: "other" });
  expect([await numberOf("slip-2.txt"), await numberOf("slip-3.txt")]).toEqual(["J-902", "S-3"]);

  await erase(mesh, "slip-1.txt");
  const left = await hostOf(mesh).readModels.query((sql) =>
    sql.query(
      statement(
        "select name from heddle.fields where key = 'j901' union all select 'lesson' from heddle.field_lessons",
      ),
    ),
  );
  expect(left).toEqual([{ name: "lesson" }]);
  await until(async () => (await numberOf("slip-2.txt")) === "S-2");
});

describe("the table for a spreadsheet", () => {
  test("has a column for each field, with amounts and dates as values", async () => {
    const documents = await Promise.all(["roofer.txt", "vague.txt"].map((name) => mesh.documents.get(name)));
    const [headings, roofer] = (await tableOf(documents)).map(csvLine);
    expect(headings).toBe(
      '"sha256","paths","status","messageType","date","issuer","number","total","total.currency"\r\n',
    );
    expect(roofer).toContain(',2027-02-06,"Cedar Ridge Roofing, Inc.","10492",2261.15,"USD"\r\n');
  });

  test("keeps a field apart from a column of the same name", async () => {
    const document = {
      ...(await mesh.documents.get("vague.txt")),
      fields: { status: { type: "name", value: "Open" } },
    };
    expect((await tableOf([document]))[0]).toEqual(["sha256", "paths", "status", "messageType", "fields.status"]);
  });

  test.each(["=1+1", "+49 30", "-x", "@SUM(A1)", " =x", "00123", "12345678901234567", "3-4", "1/2", "12E3", "MAR-27"])(
    "keeps %j as text",
    (text) => expect(csvLine([text])).toBe(`"'${text}"\r\n`),
  );

  test("quotes text, and lets no formula start inside it", () => {
    expect(csvLine(['a "b",\nc', "x;=1+1", "", { literal: "-2.50" }])).toBe(`"a ""b"",\nc","x;'=1+1",,-2.50\r\n`);
  });
});
