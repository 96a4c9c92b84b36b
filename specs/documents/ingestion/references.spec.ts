import { rmSync } from "node:fs";
import { join } from "node:path";
import { historyOf, install } from "../../support/installation.ts";
import { scratchFolder, writeFiles } from "../../support/scratch.ts";
import { mailOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

test("references lead out of the root through chains and cycles, dangle until their file arrives, and again when it goes", async () => {
  const folder = scratchFolder({
    "inbox/MEM-2027-001.txt":
      "Memo MEM-2027-001. See MEM-2027-002, the attached ANX-2027-100 and MEM-2027-404. Not XMEM-2027-009x.",
    "inbox/mail.eml": mailOf({
      text: "Here.",
      attachments: [{ name: "ANX-2027-100.txt", bytes: Buffer.from("The annex.") }],
    }),
    "archive/a/MEM-2027-002.txt": "It follows MEM-2027-003.",
    "archive/b/MEM-2027-003.txt": "It answers MEM-2027-002 and MEM-2027-001.",
    "archive/MEM-2027-009.txt": "Nothing refers to this one.",
  });
  const mesh = await (await install()).open();
  const ingest = () => mesh.ingest(folder, { root: "inbox" });
  const cited = async () =>
    Object.fromEntries(
      (await documentsOf(mesh)).flatMap(({ paths, references, dangling }) =>
        paths.map((path) => [path, [references, dangling]]),
      ),
    );

  expect(await ingest()).toMatchObject({ files: 4, documents: 5, parsed: 5, duplicates: 0 });
  expect(await cited()).toEqual({
    "inbox/MEM-2027-001.txt": [["MEM-2027-002", "ANX-2027-100"], ["MEM-2027-404"]],
    "inbox/mail.eml": [[], []],
    "archive/a/MEM-2027-002.txt": [["MEM-2027-003"], []],
    "archive/b/MEM-2027-003.txt": [["MEM-2027-002", "MEM-2027-001"], []],
  });
  const discoveries = async () => (await mesh.jobs.list({ jobType: "heddle.discover" })).items.length;
  expect([(await ingest()).parsed, await discoveries()]).toEqual([0, 2]);
  for (const { path } of (await mesh.jobs.list({ jobType: "heddle.discover" })).items)
    expect(JSON.stringify(await historyOf(mesh, path))).not.toContain("MEM-2027");

  writeFiles(folder, { "archive/late/MEM-2027-404.md": "Here at last." });
  rmSync(join(folder, "archive/a"), { recursive: true });
  expect(await ingest()).toMatchObject({ parsed: 1 });
  expect((await cited())["inbox/MEM-2027-001.txt"]).toEqual([["ANX-2027-100", "MEM-2027-404"], ["MEM-2027-002"]]);
});
