import fc from "fast-check";
import { statedIn } from "../../../adapters/documents/extractors/formats/invoice-data.ts";
import { loadPack } from "../../../adapters/documents/models/packs.ts";
import { withCorrections } from "../../../domain/documents/annotation/corrected-labels.ts";
import { fieldCorrection } from "../../../domain/documents/fields/corrections.ts";
import { extractFields } from "../../../domain/documents/fields/extract.ts";
import { valueText } from "../../../domain/documents/fields/field.ts";
import { parseTaxonomy, withBase } from "../../../domain/documents/labelling/taxonomy.ts";
import { BILLS, ciiOf, LETTERS } from "./samples.ts";

const { fields: definitions } = loadPack("insurance").taxonomy;

const fieldsIn = (text: string, { isScanned = false, lessons = [] } = {}) =>
  extractFields({ text, pageStarts: [], isScanned }, { definitions, lessons });

const valuesOf = (fields: object) =>
  Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, valueText(field)]));

function shownAs(fields, name: string, confidence: number, corrections = []) {
  const labels = { model: "m", messageType: { name, confidence }, persons: [], organisations: [], addresses: [] };
  return valuesOf(withCorrections({ ...labels, fields }, corrections).fields);
}

test.each(BILLS)("the fields of $title", ({ text, isScanned, fields }) => {
  expect(shownAs(fieldsIn(text, { isScanned }), "invoice", 0.99)).toEqual(fields);
});

test.each(LETTERS)("the fields of $title", ({ text, fields }) => {
  expect(shownAs(fieldsIn(text), "claims-report", 0.99)).toEqual(fields);
});

test.each([
  ["1.234,56 €", "1234.56 EUR"],
  ["EUR 1,234.56", "1234.56 EUR"],
  ["1 234 567,80 EUR", "1234567.80 EUR"],
  ["CHF 1’200.–", "1200.00 CHF"],
  ["£12", "12.00 GBP"],
  ["1.200 €", "1200.00 EUR"],
  ["KWD 12.505", "12.505 KWD"],
  ["$ 40.10", "40.10"],
  ["A$40.10", "40.10 AUD"],
  ["-€5.00", "-5.00 EUR"],
  ["5,00- EUR", "-5.00 EUR"],
  ["19 %", undefined],
  ["12.03.2027", undefined],
])("the amount %s is %s", (written, value) => {
  expect(valuesOf(fieldsIn(`Grand total: ${written}`)).total).toBe(value);
});

test.each([
  ["3. März 2027", "2027-03-03"],
  ["March 3rd, 2027", "2027-03-03"],
  ["03-MAR-27", "2027-03-03"],
  ["14 juil. 2027", "2027-07-14"],
  ["2027/07/14", "2027-07-14"],
  ["04/03/2027\nDue 04/25/2027", "2027-04-03"],
  ["04/03/2027\nDue 25/04/2027", "2027-03-04"],
  ["04/03/2027\nReno, NV 89501", "2027-04-03"],
  ["04.03.2027\nReno, NV 89501", "2027-03-04"],
  ["30.02.2027", undefined],
  ["10.0.12.2027", undefined],
])("the date %j is %s", (written, value) => {
  expect(fieldsIn(`Invoice date: ${written}`).date?.value).toBe(value);
});

test("a heading is not taken for the issuer", () => {
  expect(fieldsIn("Telephone note\n\nShe will phone again tomorrow.")).toEqual({});
});

test.each(["Fait à Lyon le 3 mars 2027", "Fait à Paris, le 3 mars 2027", "Frankfurt am Main, den 3. März 2027"])(
  "the dateline %j gives the date",
  (line) => expect(fieldsIn(`Né le 2 mai 1980\n\n${line}`).date?.value).toBe("2027-03-03"),
);

test("a date whose order nothing tells is uncertain", () => {
  expect(fieldsIn("Invoice date: 04/03/2027").date).toMatchObject({ value: "2027-03-04" });
  expect(fieldsIn("Invoice date: 04/03/2027").date.confidence).toBeLessThan(0.8);
  expect(fieldsIn("Invoice date: 24/03/2027").date.confidence).toBeGreaterThan(0.8);
});

describe("the message type", () => {
  const [total, bill] = [fieldsIn("Grand total: 9.50 EUR"), fieldsIn("Invoice no. 7731\nGrand total: 9.50 EUR")];

  test("hides the fields of other types only if the classifier is sure and the fields do not contradict it", () => {
    expect(shownAs(total, "complaint", 0.95)).toEqual({});
    expect(shownAs(total, "complaint", 0.6)).toEqual({ total: "9.50 EUR" });
    expect(shownAs(bill, "complaint", 0.95)).toEqual({ number: "7731", total: "9.50 EUR" });
  });

  test("does not show a letter's heading as an issuer when the classifier is unsure", () => {
    const fields = fieldsIn("Schadenmeldung\nErika Thal\nUferweg 3, 20095 Hamburg");
    expect([Object.keys(fields), shownAs(fields, "claims-report", 0.6)]).toEqual([["issuer"], {}]);
  });

  test("decides alone once a person has corrected it", () => {
    const to = (type: string) => [{ about: "messageType", class: type, path: "p" }];
    expect(shownAs(total, "complaint", 0.95, to("invoice"))).toEqual({ total: "9.50 EUR" });
    expect(shownAs(bill, "invoice", 0.6, to("complaint"))).toEqual({});
  });
});

test("any text gives values that are normalised, and spans that lie in it", () => {
  const words = BILLS.flatMap(({ text }) => text.split(/(?<=\s)/));
  const texts = fc.array(fc.oneof(fc.constantFrom(...words), fc.string({ unit: "grapheme", maxLength: 3 })), {
    size: "large",
  });
  const forms = { date: /^\d{4}-\d\d-\d\d$/, amount: /^-?\d+(\.\d{2,3})?$/, iban: /^[A-Z\d]+$/ };
  fc.assert(
    fc.property(texts, fc.boolean(), (pieces, isScanned) => {
      const text = pieces.join("");
      for (const { type, value, span, confidence } of Object.values(fieldsIn(text, { isScanned }))) {
        expect(value).toMatch(forms[type] ?? /^\S(.*\S)?$/);
        expect(span[0] < span[1] && span[1] <= text.length && confidence >= 0.5 && confidence < 1).toBe(true);
        if (!forms[type]) expect(text.slice(...span).replace(/\s*\n\s*/, " ")).toBe(value);
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("the fields at the end of a very long document are found", () => {
  const text = `Invoice no. 5150\n${"Washer\t1\t0.10\n".repeat(100_000)}Grand total\t10,000.00 EUR`;
  expect(valuesOf(fieldsIn(text))).toEqual({ number: "5150", total: "10000.00 EUR" });
});

describe("a correction", () => {
  const correct = (text: string, name: string, value: string) =>
    fieldCorrection({ text, pageStarts: [] }, definitions, name, value);

  test("is normalised, and is placed in the text if the text has its value", () => {
    expect(correct("Owed\t1.204,50 €", "total", "1204.5")).toEqual({
      about: "field",
      name: "total",
      to: { type: "amount", value: "1204.50", currency: "EUR", span: [5, 15] },
      teaches: { caption: "owed" },
    });
    expect(correct("Illegible", "date", "5 March 2027").to).toEqual({ type: "date", value: "2027-03-05" });
  });

  test.each([
    ["total", "a lot"],
    ["total", "100 XYZ"],
    ["total", "12.00 or 13.00"],
    ["date", "2027-02-30"],
    ["iban", "DE89370400440532013001"],
    ["number", "--"],
    ["constructor", "x"],
  ])("of %s to %s is refused", (name, value) => {
    expect(() => correct("Text", name, value)).toThrow(expect.objectContaining({ code: "InvalidArgument" }));
  });

  test("does not teach an item's name as the caption of the total that OCR has misread", () => {
    expect(correct("Espresso 3.20\nTotal 8.20", "total", "3.20").teaches).toBeUndefined();
  });

  test("teaches a caption that replaces a sure value only once it is confirmed, and an issuer that has no other evidence", () => {
    const lessons = [
      { field: "date", ...correct("Delivery date: 2 May 2027", "date", "2027-05-02").teaches },
      { field: "issuer", ...correct("thanks", "issuer", "zoom24").teaches },
    ];
    const text = "zoom24\nInvoice date: 9 June 2027\nDelivery date: 7 June 2027";
    expect(valuesOf(fieldsIn(text))).toEqual({ date: "2027-06-09" });
    expect(valuesOf(fieldsIn(text, { lessons }))).toEqual({ date: "2027-06-09", issuer: "zoom24" });
    expect(fieldsIn("Order of 1 June 2027\nDelivery date: 7 June 2027", { lessons }).date.value).toBe("2027-06-07");
    const confirmed = lessons.map((lesson) => ({ ...lesson, isConfirmed: true }));
    expect(valuesOf(fieldsIn(text, { lessons: confirmed }))).toEqual({ date: "2027-06-07", issuer: "zoom24" });
  });
});

describe("an electronic invoice", () => {
  const stated = {
    "invoice-number": { value: "E-77" },
    issuer: { value: "Glas & Rahmen GmbH" },
    "issue-date": { value: "2027-04-06" },
    total: { value: "119.00", currency: "EUR" },
    "payee-account": { value: "DE89370400440532013000" },
  };

  test("is read in the syntax of ZUGFeRD 2 and of ZUGFeRD 1", () => {
    const first = ciiOf()
      .replaceAll("CrossIndustryInvoice", "CrossIndustryDocument")
      .replaceAll(":ExchangedDocument", ":HeaderExchangedDocument")
      .replaceAll(":SupplyChain", ":SpecifiedSupplyChain")
      .replaceAll("ApplicableHeader", "ApplicableSupplyChain")
      .replaceAll("HeaderMonetary", "Monetary");
    expect([statedIn(ciiOf()), statedIn(first)]).toEqual([stated, stated]);
  });

  test("is read in UBL, without the values that are not valid", () => {
    const xml = `<Invoice xmlns="urn:ubl"><cbc:ID>E-77</cbc:ID><cbc:IssueDate>2027-02-31</cbc:IssueDate>
      <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode><cac:OrderReference><cbc:ID>9</cbc:ID></cac:OrderReference>
      <cac:LegalMonetaryTotal><cbc:TaxInclusiveAmount>119</cbc:TaxInclusiveAmount></cac:LegalMonetaryTotal></Invoice>`;
    expect(statedIn(xml)).toEqual({ "invoice-number": stated["invoice-number"], total: stated.total });
    expect(statedIn("<Invoice a='b'><unclosed")).toBeUndefined();
  });
});

describe("a pack", () => {
  const field = { type: "identifier", description: "An order.", captions: ["order no"] };
  const packWith = (own: object) => withBase(parseTaxonomy(own, "pack"), loadPack("generic").taxonomy, "pack").fields;

  test("inherits the fields of its base, unless it replaces them", () => {
    expect(Object.keys(packWith({}))).toEqual(["issuer", "date", "total", "number", "iban"]);
    expect(packWith({ replaces: ["fields"], fields: { order: field } })).toEqual({ order: field });
  });

  test.each([
    [{ captions: [] }, "at least one caption"],
    [{ captions: ["12"] }, "must contain a word"],
    [{ captions: ["EUR"] }, "must contain a word"],
    [{ fact: "total" }, "does not suit"],
    [{ messageTypes: ["ode"] }, "not among the message types"],
  ])("is refused if a field with %j could never be found", (change, message) => {
    expect(() => packWith({ fields: { order: { ...field, ...change } } })).toThrow(message);
  });
});
