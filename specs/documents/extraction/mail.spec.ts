import * as asn1 from "asn1js";
import cfb from "cfb";
import iconv from "iconv-lite";
import { mailOf, pdfOf } from "../support/documents.ts";
import { useExtractor } from "./use-extractor.ts";

const { extractor, extract, textOf } = useExtractor();
const contents = (attachments) => attachments.map(({ name, bytes }) => [name, Buffer.from(bytes).toString()]);

const multipart = (kind: string, ...parts: string[]) =>
  `MIME-Version: 1.0\nSubject: Hello\nContent-Type: multipart/${kind}; boundary=b\n\n--b\n${parts.join("\n--b\n")}\n--b--\n`;

test("a mail's text is its headers, then its body", async () => {
  const mail = mailOf({ cc: "team: cy@example.com;", subject: "=?iso-8859-1?Q?Gr=FC=DFe?=", text: "Ben,\n\nthanks." });
  expect(await extract(mail)).toEqual({
    status: "extracted",
    mediaType: "message/rfc822",
    method: "local:mail",
    text: `From: Ada Finch <ada@example.com>\nTo: Ben Okafor <ben@example.org>\nCc: cy@example.com
Date: Tue, 05 Mar 2024 09:30:00 +0100\nSubject: Grüße\n\nBen,\n\nthanks.`,
    pageStarts: [],
    attachments: [],
  });
});

test("attachments keep their bytes, and unpacking gives the same ones", async () => {
  const pdf = await pdfOf(["Invoice"]);
  const mail = mailOf({ attachments: [{ name: "invoice.pdf", bytes: pdf }] });
  const { attachments } = await extract(mail);
  expect(attachments.map(({ name, bytes }) => [name, pdf.equals(bytes)])).toEqual([["invoice.pdf", true]]);
  expect(await extractor.unpack(mail)).toEqual(attachments);
});

test("a forwarded message and a named text file are attachments, even when marked inline", async () => {
  const forwarded = "From: cy@example.com\nSubject: Older\n\nEarlier words";
  const outcome = await extract(
    multipart(
      "mixed",
      "Content-Type: text/plain\n\nSee below.",
      `Content-Type: message/rfc822\nContent-Disposition: inline\n\n${forwarded}`,
      "Content-Type: text/plain\nContent-Disposition: inline; filename=notes.txt\n\nSome notes",
    ),
  );
  expect(outcome.text).toBe("Subject: Hello\n\nSee below.");
  expect(contents(outcome.attachments)).toEqual([
    ["message-1.eml", forwarded],
    ["notes.txt", "Some notes"],
  ]);
});

test("the HTML body is read where the plain one is missing or a stub", async () => {
  const html = "Content-Type: text/html\n\n<h1>Your order</h1><p>It left our warehouse this morning.</p>";
  const text = "Subject: Hello\n\nYour order\n\nIt left our warehouse this morning.";
  expect(await textOf(`MIME-Version: 1.0\nSubject: Hello\n${html}`)).toBe(text);
  expect(await textOf(multipart("alternative", "Content-Type: text/plain\n\nOpen as HTML.", html))).toBe(text);
});

test("a mailbox's messages are its attachments, and a mailbox of one is that mail", async () => {
  const entry = (text: string) =>
    `From ada@example.com Tue Mar  5 09:30:00 2024\nMessage-ID: <1@example.com>\n\n${text}\n`;
  expect(await textOf(entry("Only one"))).toBe("Only one");
  const { attachments } = await extract(`${entry("First")}\n${entry("Second")}`);
  expect(await Promise.all(attachments.map(({ bytes }) => textOf(bytes)))).toEqual(["First", "Second"]);
});

test("a body in 8 bits that names no charset keeps its accents", async () => {
  expect(await textOf(Buffer.from("Message-ID: <1@example.com>\n\nGrüße", "latin1"))).toBe("Grüße");
});

test("a memo that starts like a mail is text", async () => {
  const memo = "From: The board\nTo: All staff\nSubject: Parking\n\nThe yard is closed.";
  expect(await extract(memo)).toMatchObject({ mediaType: "text/plain", text: memo });
});

describe("an Outlook message", () => {
  const unicode = (text: string) => Buffer.from(text, "utf16le");
  function msgOf(properties: Record<string, Buffer>, codePage = 1252): Buffer {
    const file = cfb.utils.cfb_new();
    const fixed = Buffer.alloc(48);
    fixed.writeUInt32LE(0x3ffd0003, 32);
    fixed.writeUInt32LE(codePage, 40);
    cfb.utils.cfb_add(file, "/__properties_version1.0", fixed);
    for (const [path, bytes] of Object.entries(properties)) {
      cfb.utils.cfb_add(file, `/${path.replace(/\w{8}$/, "__substg1.0_$&")}`, bytes);
    }
    return cfb.write(file, { type: "buffer" });
  }

  test("reads like a mail, with its attachments", async () => {
    const outcome = await extract(
      msgOf({
        "0C1A001F": unicode("Ada Finch"),
        "0C1F001F": unicode("ada@example.com"),
        "0037001F": unicode("Keys"),
        "1000001F": unicode("They are under the mat."),
        "__recip_version1.0_#00000000/3001001F": unicode("Ben Okafor"),
        "__attach_version1.0_#00000000/3707001F": unicode("code.txt"),
        "__attach_version1.0_#00000000/37010102": Buffer.from("Code 4711"),
      }),
    );
    expect(outcome.text).toBe(
      "From: Ada Finch <ada@example.com>\nTo: Ben Okafor\nSubject: Keys\n\nThey are under the mat.",
    );
    expect(contents(outcome.attachments)).toEqual([["code.txt", "Code 4711"]]);
  });

  test("is decoded by its own code page", async () => {
    expect(await textOf(msgOf({ "1000001E": iconv.encode("Счёт", "cp1251") }, 1251))).toBe("Счёт");
  });

  test("may have its body only as RTF", async () => {
    const rtf = Buffer.from("{\\rtf1\\ansi Only rich text}");
    const header = Buffer.from("00000000MELA0000");
    header.writeUInt32LE(rtf.length + 12, 0);
    header.writeUInt32LE(rtf.length, 4);
    expect(await textOf(msgOf({ "10090102": Buffer.concat([header, rtf]) }))).toBe("Only rich text");
  });
});

describe("a signed file", () => {
  const sequence = (...value) => new asn1.Sequence({ value });
  const tagged = (...value) => new asn1.Constructed({ idBlock: { tagClass: 3, tagNumber: 0 }, value });
  const type = (number: number) => new asn1.ObjectIdentifier({ value: `1.2.840.113549.1.7.${number}` });
  /** The content is in pieces, as programs write it that sign while they send. */
  function cmsOf(content: string | undefined, kind = 2): Buffer {
    const value = content?.match(/.{1,20}/gs)?.map((piece) => new asn1.OctetString({ valueHex: Buffer.from(piece) }));
    const octets = value
      ? [tagged(new asn1.OctetString({ idBlock: { isConstructed: true }, isConstructed: true, value }))]
      : [];
    const data = sequence(new asn1.Integer({ value: 1 }), new asn1.Set(), sequence(type(1), ...octets), new asn1.Set());
    return Buffer.from(sequence(type(kind), tagged(data)).toBER());
  }
  const mailAround = (cms: Buffer) =>
    `MIME-Version: 1.0\nSubject: Keys\nContent-Type: application/pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: base64\n\n${cms.toString("base64")}`;
  const inner = multipart("mixed", "\nUnder the mat.", "Content-Disposition: attachment; filename=code.txt\n\n4711");

  test("that is a mail's whole content gives that mail its body and attachments", async () => {
    const mail = mailAround(cmsOf(inner));
    const { text, attachments } = await extract(mail);
    expect([text, contents(attachments)]).toEqual(["Subject: Keys\n\nUnder the mat.", [["code.txt", "4711"]]]);
    expect((await extractor.unpack(Buffer.from(mail))).map(({ name }) => name)).toEqual(["code.txt", "smime.p7m"]);
  });

  test("is read by itself too", async () => {
    expect(await textOf(cmsOf(inner))).toBe("Subject: Hello\n\nUnder the mat.");
    expect(contents((await extract(cmsOf("A contract"))).attachments)).toEqual([["signed-content", "A contract"]]);
  });

  test.each([
    ["encrypted", cmsOf("secret", 3), "unsupported", /encrypted for its recipient/],
    ["only a signature", cmsOf(undefined), "no-text", /only a signature/],
    ["cut short", cmsOf(inner).subarray(0, 90), "failed", /damaged/],
  ])("that is %s stays an attachment, and says so", async (_, cms, status, reason) => {
    const { attachments } = await extract(mailAround(cms));
    expect(await extract(attachments[0].bytes)).toMatchObject({ status, reason: expect.stringMatching(reason) });
  });
});

describe("a winmail.dat", () => {
  const longs = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);
  const attribute = (level: number, id: number, ...data: Buffer[]) =>
    Buffer.concat([Buffer.of(level), longs(id, Buffer.concat(data).length), ...data, Buffer.alloc(2)]);
  const property = (tag: number, value: Buffer) =>
    Buffer.concat([longs(tag, 1, value.length), value, Buffer.alloc(-value.length & 3)]);
  const namedDate = Buffer.concat([longs(0x8001_0040), Buffer.alloc(16), longs(0, 7, 0, 0)]);
  const file = (name: string, content: string, ...more: Buffer[]) => [
    attribute(2, 0x6_9002, Buffer.alloc(14)),
    attribute(2, 0x1_8010, iconv.encode(`${name}\0`, "cp1251")),
    attribute(2, 0x6_800f, Buffer.from(content)),
    ...more,
  ];
  const winmail = Buffer.concat([
    Buffer.from("789f3e220100", "hex"),
    attribute(1, 0x6_9007, longs(1251, 0)),
    attribute(1, 0x6_9003, longs(2), namedDate, property(0x1013_0102, Buffer.from("<p>Under the mat.</p>"))),
    ...file(
      "DOORCO~1.TXT",
      "4711",
      attribute(2, 0x6_9005, longs(1), property(0x3707_001f, Buffer.from("Door code.txt\0", "utf16le"))),
    ),
    ...file("Счёт.txt", "Paid in full"),
  ]);
  const files = [
    ["Door code.txt", "4711"],
    ["Счёт.txt", "Paid in full"],
  ];

  test("gives its body and files", async () => {
    const { text, attachments } = await extract(winmail);
    expect([text, contents(attachments)]).toEqual(["Under the mat.", files]);
    expect(await extractor.unpack(winmail)).toEqual(attachments);
  });

  test.each(["", "Under the\nmat."])("is part of its mail, whose own body is %j", async (body) => {
    const { text, attachments } = await extract(
      mailOf({ text: body, attachments: [{ name: "winmail.dat", bytes: winmail }] }),
    );
    expect([text.split("\n\n").slice(1), contents(attachments)]).toEqual([[body || "Under the mat."], files]);
  });

  test("that is cut short keeps what came before, and reports the rest", async () => {
    const { text, gaps, attachments } = await extract(winmail.subarray(0, -8));
    expect([text, gaps, contents(attachments)[0]]).toEqual([
      "Under the mat.",
      expect.stringMatching(/damaged/),
      files[0],
    ]);
    expect(await extract(attachments[1].bytes)).toMatchObject({ status: "failed" });
  });
});
