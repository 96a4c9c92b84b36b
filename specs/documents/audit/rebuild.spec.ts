import { readdirSync, rmSync } from "node:fs";
import { all, DATABASES, install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { mailOf, pdfOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

async function ingested(choice = {}) {
  const heddle = await install(choice);
  const attachments = [{ name: "menu.pdf", bytes: await pdfOf(["Soup of the day, by chef Luca Bianchi."]) }];
  const folder = scratchFolder({
    "mail.eml": mailOf({ subject: "Lunch", text: "The menu is attached.", attachments }),
    "long.txt": "The ferry leaves the harbour at noon, and returns by dusk. ".repeat(60),
    "empty.txt": "",
  });
  const mesh = await heddle.open();
  await mesh.ingest(folder);
  // With the originals gone, no parser could run.
  rmSync(folder, { recursive: true });
  return { heddle, mesh };
}

const answersOf = async (mesh) => ({
  documents: await documentsOf(mesh),
  hits: await mesh.documents.search("boat timetable"),
  exact: await mesh.documents.search("Bianchi"),
  jobs: await all((after) => mesh.jobs.list({ after })),
  log: await mesh.audit.verify(),
});

describe.each(DATABASES)("documents on %s", (database) => {
  test("a rebuild gives the same answers, even to queries that run meanwhile, and needs no model", async () => {
    const { heddle, mesh } = await ingested({ database });
    const before = await answersOf(mesh);
    expect(before.hits[0].paths).toEqual(["long.txt"]);
    expect(before.exact[0].attachedTo[0].name).toBe("menu.pdf");
    expect(await Promise.all([answersOf(mesh), mesh.rebuild(), answersOf(mesh)])).toEqual([before, undefined, before]);
    await mesh.close();

    const noModels = scratchFolder();
    const { code } = await heddle.startCli(["rebuild"], { env: { HEDDLE_MODELS: noModels } }).ended;
    expect([code, readdirSync(noModels)]).toEqual([0, []]);
    expect(await answersOf(await heddle.open())).toEqual(before);
  });
});
