import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { openEventStoreLog } from "../../../adapters/kernel/eventstoredb/eventstore-log.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";
import { openSqliteLog } from "../../../adapters/kernel/sqlite/sqlite-log.ts";
import { systemClock } from "../../../adapters/kernel/system-clock.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { Streams } from "../../../services/kernel/streams/streams.ts";
import { eventTypesOf, inLogFile, install, LOGS } from "../../support/installation.ts";
import { afterwards, range, scratchFolder, until } from "../../support/scratch.ts";
import { docxOf, mailOf, pdfOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";

const STAGES = ["DocumentClaimed", "DocumentExtracted", "DocumentLabelled", "DocumentChunked", "DocumentIndexed"];

const stagesOf = async (mesh, node: string) => (await eventTypesOf(mesh, node)).filter((type) => STAGES.includes(type));

describe.each(LOGS)("on %s", (log) => {
  test("the sample corpus is read, labelled and found, and a second run parses nothing", async () => {
    const heddle = await install({ log });
    const corpus = packageFile("packs/generic/corpus");
    const first = await heddle.json("ingest", corpus);
    expect(first).toMatchObject({ files: 15, parsed: first.documents, unreadable: 0 });

    const documents = await heddle.json("documents", "--text");
    expect(documents.map(({ status }) => status)).toEqual(range(first.documents).map(() => "indexed"));
    const at = (path: string) => documents.find(({ paths }) => paths.includes(path));
    expect(at("inbox/scans/delivery-note.png").text).toMatch(/delivery/i);
    expect(at("inbox/office/job-application.docx").persons.length).toBeGreaterThan(0);
    expect(at("inbox/contracts/office-lease.pdf").organisations.length).toBeGreaterThan(0);
    const [best] = await heddle.json("search", "how much rent do we pay for our premises");
    expect(best).toMatchObject({
      paths: ["inbox/contracts/office-lease.pdf", "inbox/office/copy of lease.pdf"],
      page: 1,
    });

    expect(await heddle.json("ingest", corpus)).toEqual({ ...first, parsed: 0 });
    expect(await heddle.json("audit", "verify")).toMatchObject({ ok: true });
  });

  test("identical bytes at two paths and as an attachment are one document, with one job and one parse", async () => {
    const report = await pdfOf(["The quarterly report of the rowing club."]);
    const mail = mailOf({
      subject: "Report",
      text: "See the file.",
      attachments: [{ name: "sent.pdf", bytes: report }],
    });
    const folder = scratchFolder({ "a/report.pdf": report, "b/copy.pdf": report, "mail.eml": mail });
    const heddle = await install({ log });
    const mesh = await heddle.open();
    // Concurrent callers share one run.
    const summaries = await Promise.all(range(5).map(() => mesh.ingest(folder)));
    expect(summaries).toEqual(
      range(5).map(() => ({ files: 3, documents: 2, parsed: 2, duplicates: 2, unreadable: 0, problems: [] })),
    );

    const documents = await documentsOf(mesh);
    const [pdf, eml] = ["a/report.pdf", "mail.eml"].map((path) => documents.find(({ paths }) => paths.includes(path)));
    expect(pdf).toMatchObject({
      paths: ["a/report.pdf", "b/copy.pdf"],
      attachedTo: [{ name: "sent.pdf", paths: ["mail.eml"] }],
    });
    expect(eml.children).toEqual([{ name: "sent.pdf", sha256: pdf.sha256 }]);
    expect(await stagesOf(mesh, pdf.node)).toEqual(STAGES);
    expect((await mesh.jobs.list()).items.map(({ jobType }) => jobType)).toEqual([
      "heddle.initialize",
      "heddle.ingest",
      "heddle.read-document",
      "heddle.read-document",
    ]);
    expect(heddle.warnings).toEqual([]);
  });

  test("of 50 simultaneous claims, each from a writer of its own, exactly one wins", async () => {
    const { store } = await install({ log });
    const eventLog = store.eventStoreUrl
      ? await openEventStoreLog({ url: store.eventStoreUrl, namespace: store.eventStoreNamespace })
      : await openSqliteLog(`${store.data}/log.sqlite`);
    afterwards(() => eventLog.close());
    const path = `acme/_Ingest/inbox/${"a".repeat(64)}`;
    const tools = { extractor: "1", pack: "generic", embeddingModel: "m" };
    const outcomes = await Promise.all(
      range(50).map((n) => {
        const command = {
          type: "Claim",
          claim: { job: `job ${n}`, run: 1 },
          source: { file: `${n}.pdf`, stamp: "1" },
          tools,
        } as const;
        return new Streams(eventLog, systemClock, () => {}).execute(
          document,
          path,
          command,
          { actor: randomUUID() },
          "likelyNew",
        );
      }),
    );
    const winners = outcomes.filter(({ events }) => events[0].type === "DocumentClaimed");
    expect(winners).toHaveLength(1);
    expect(new Set(outcomes.map(({ head }) => head.state.job))).toEqual(new Set([winners[0].head.state.job]));
    expect(await eventLog.read(`document-${path}`, 0, 100)).toHaveLength(51);
  });
});

test("after kill -9 at random moments, a rerun ends with the same documents, each extracted once", async () => {
  const words = (n: number) =>
    `Letter ${n} from Maria Keller about the harbour fees. ${"The quay was repaired in spring. ".repeat(20)}`;
  const files = await Promise.all(
    range(36).map(async (n) => {
      const attachments = [{ name: "annex.txt", bytes: Buffer.from(`Annex to letter ${n}.`) }];
      return [`${n}`, [await pdfOf([words(n)]), docxOf(words(n)), mailOf({ text: words(n), attachments })][n % 3]];
    }),
  );
  const folder = scratchFolder(Object.fromEntries(files));
  const undisturbed = await install();
  await undisturbed.json("ingest", folder);

  const heddle = await install();
  const mesh = () => heddle.open({ runJobs: false });
  const documentEvents = () =>
    inLogFile(heddle.store.data, "select count(*) as n from records where stream like 'document-%'")[0].n;
  await (await mesh()).close();
  // The moments are counted in events, so that they fall inside the work on a machine of any speed.
  for (const [events, delayMs] of fc.sample(fc.tuple(fc.integer({ min: 1, max: 30 }), fc.nat(20)), {
    seed: 7,
    numRuns: 6,
  })) {
    const target = documentEvents() + events;
    const { child, ended } = heddle.startCli(["ingest", folder]);
    await until(() => child.exitCode !== null || documentEvents() >= target);
    await sleep(delayMs);
    child.kill("SIGKILL");
    await ended;
  }
  expect(await heddle.json("ingest", folder)).toMatchObject({ files: 36, documents: 48, unreadable: 0 });

  const documents = await heddle.json("documents", "--text");
  expect(documents).toEqual(await undisturbed.json("documents", "--text"));
  const after = await mesh();
  for (const { node } of documents) expect(await stagesOf(after, node)).toEqual(STAGES);
  const { items: readers } = await after.jobs.list({ jobType: "heddle.read-document" });
  const histories = await Promise.all(readers.map(({ path }) => eventTypesOf(after, path)));
  expect(histories.flat()).toContain("JobOrphaned");
  expect((await after.audit.verify()).ok).toBe(true);
});
