import { createHash } from "node:crypto";
import { defineJob, defineNodeType, FinalError, type OpenMesh, z } from "../../../adapters/sdk/index.ts";
import { DATABASES, eventTypesOf, inLogFile, install } from "../../support/installation.ts";
import { gate, range, scratchFolder, until } from "../../support/scratch.ts";
import { mailOf, pdfOf } from "../support/documents.ts";

const lines = (count: number) =>
  range(count)
    .map((line) => `Line ${line} of the ledger says little.`)
    .join("\n");
// Spaces make a text of two batches that is quick to label and embed.
const LONG = `${`tide table${" ".repeat(800)}`.repeat(70)}The last word is xylophone.`;

const paused = gate();
const chatty = defineJob("chatty")
  .input(z.object({ fails: z.boolean() }))
  .run(async (job, { fails }) => {
    job.log("Fetching crate KX-55102");
    if (fails) throw new FinalError("No crate.");
    const length = await job.appendLog(lines(40));
    await job.appendLog(lines(40).slice(-5), { offset: length - 5 });
    const gap = await job.appendLog("lost", { offset: length + 1 }).catch(({ code }) => code);
    await paused.opened;
    job.log("The disk ran out of space", "warning");
    return gap;
  });

let heddle: Awaited<ReturnType<typeof install>>;
let mesh: OpenMesh;
const nodeOf = async (path: string) => (await mesh.documents.get(path)).node;
const placeOf = ({ paths, attachedTo }) => paths[0] ?? attachedTo[0].name;
const found = async (query: string, options = {}) => (await mesh.documents.search(query, options)).map(placeOf);
const marked = ({ snippet, highlights }) => highlights.map(([start, end]) => snippet.slice(start, end));

beforeAll(async () => {
  heddle = await install({ database: DATABASES.at(-1) });
  mesh = await heddle.open({ jobs: [chatty] });
  await mesh.ingest(
    scratchFolder({
      "bank/spaced.txt": "The choir's account is DE89 3704 0044 0532 0130 00 12 members pay into it.",
      "bank/near.txt": "Please transfer the rent to our bank account DE89 3704 0044 0532 0130 01.",
      "bank/compact.txt": "Kennel fees go to GB29NWBK60161331926819, under contract HK-2024-004417.",
      "letters/hund.txt":
        "Köln, den 3. März 2022\n\nUnser Hund ist gestern entlaufen. Wer ihn sieht, rufe uns bitte an.",
      "letters/Quarterly_Wombat-7731.txt": "Nothing in here gives its name away.",
      "mail/offer.eml": mailOf({
        from: "Jürgen Przybylski <jp@example.com>",
        subject: "Bicycles",
        text: "Dear Ben,\n\nThe bicycles are ready.\n\nKind regards,\nJürgen Przybylski",
        attachments: [{ name: "prices.csv", bytes: Buffer.from("item,price\ntandem,900\n") }],
      }),
      "ledger.pdf": await pdfOf([lines(40), `A walrus appears.\n${lines(10)}`]),
      "long.txt": LONG,
    }),
  );
}, 120_000);

describe("parts", () => {
  test("a part tells its text, hash, neighbours, page and box, also as a node", async () => {
    const { node, text } = await mesh.documents.get("ledger.pdf", { text: true });
    const [first, last] = [await mesh.documents.part(node, 0), await mesh.documents.part(node, 1)];
    const sha256 = createHash("sha256").update(text.slice(0, 1000)).digest("hex");
    expect(first).toMatchObject({
      text: text.slice(0, 1000),
      start: 0,
      sha256,
      total: 2,
      previous: null,
      next: 1,
      page: 1,
    });
    expect(last).toMatchObject({ text: text.slice(850), start: 850, previous: 0, next: null, page: 1, indexed: true });
    expect(first.box).toMatchObject({ x: expect.closeTo(56 / 595, 2), y: expect.closeTo(0.06, 1) });
    // Its lines on the next page, which start at the top, are not in its box.
    expect(last.box.y).toBeGreaterThan(0.4);
    expect(last.box.y + last.box.h).toBeCloseTo((842 - 780 + 39 * 14) / 842, 1);
    const { found, path, ...content } = last;
    expect(await mesh.node(`${node}/_DocumentPart/000001`).get()).toMatchObject({ path, mainNode: node, content });
    expect(await mesh.documents.search("walrus", { limit: 1 })).toMatchObject([{ part: path, page: 2 }]);
  });

  test("an index out of range is not found and gives the total, and no other node can be created at a part's path", async () => {
    const node = await nodeOf("ledger.pdf");
    expect(await mesh.documents.part(node, 2)).toEqual({ found: false, index: 2, total: 2 });
    expect(await mesh.documents.part(node, -1)).toEqual({ found: false, index: -1, total: 2 });
    const place = mesh.node(defineNodeType("Note", z.object({})), `${node}/_DocumentPart/000002`);
    expect(await place.get()).toBeNull();
    await expect(place.create({})).rejects.toMatchObject({ code: "InvalidNodeType" });
  });

  test("a long document is committed in batches, which verify, and is searchable to its end", async () => {
    const node = await nodeOf("long.txt");
    expect((await eventTypesOf(mesh, node)).slice(-2)).toEqual(["DocumentBatchIndexed", "DocumentIndexed"]);
    const [hit] = await mesh.documents.search("xylophone");
    expect(await mesh.documents.part(node, hit.index)).toMatchObject({ text: LONG.slice(850 * hit.index), next: null });
    expect(await mesh.audit.verify()).toMatchObject({ ok: true });
  });

  test("part search returns every matching part in the given scope", async () => {
    const node = await nodeOf("ledger.pdf");
    const hits = async (options: object) => (await mesh.documents.searchParts("ledger", options)).hits;
    expect((await hits({ namespace: node })).map(({ rank, index }) => [rank, index < 2])).toEqual([
      [1, true],
      [2, true],
    ]);
    expect(await hits({ namespace: "default" })).toHaveLength(20);
    expect(await hits({ node: "default/claims/7" })).toHaveLength(20);
    expect(await hits({ namespace: node, scope: "ancestors" })).toHaveLength(20);
    expect(await hits({ namespace: "default/_Ingest", scope: "exact" })).toEqual([]);
    expect(await hits({ namespace: "default/claims" })).toEqual([]);
    expect(await mesh.documents.searchParts("ledger")).toEqual({ hits: [], hint: expect.any(String) });
  });
});

describe("search", () => {
  test.each([
    ["DE89370400440532013000", "bank/spaced.txt", "DE89 3704 0044 0532 0130 00"],
    ["rent transfer to bank de89-3704-0044-0532-0130-00 2023", "bank/spaced.txt", "DE89 3704 0044 0532 0130 00"],
    ["rent transfer to gb29 nwbk 6016 1331 9268 19", "bank/compact.txt", "GB29NWBK60161331926819"],
    ["lost dog hk2024004417", "bank/compact.txt", "HK-2024-004417"],
    ["rent payment by Przybylski", "mail/offer.eml", "Przybylski"],
  ])("%s finds %s first, and marks the match", async (query, path, match) => {
    const [hit] = await mesh.documents.search(query);
    expect([hit.paths, marked(hit)]).toEqual([[path], expect.arrayContaining([match])]);
  });

  test("an English query finds a German letter, and a file is found by its name", async () => {
    expect((await found("a missing pet"))[0]).toBe("letters/hund.txt");
    expect((await found("quarterly wombat"))[0]).toBe("letters/Quarterly_Wombat-7731.txt");
    expect((await found("prices.csv"))[0]).toBe("prices.csv");
  });

  test("filters apply before the limit, and to listings alike", async () => {
    const { persons, date } = await mesh.documents.get("mail/offer.eml");
    const roleOf = (word: string) => persons.find(({ name }) => name.includes(word)).role;
    expect([date, (await mesh.documents.get("long.txt")).date.source]).toEqual([
      { day: "2024-03-05", source: "document" },
      "ingestion",
    ]);
    for (const [filters, expected] of [
      [{ person: "przybylski jurgen" }, ["mail/offer.eml"]],
      [{ person: "Przybylski", role: roleOf("Przybylski") }, ["mail/offer.eml"]],
      [{ person: "Przybylski", role: roleOf("Okafor") }, []],
      [{ role: roleOf("Okafor"), path: "mail/" }, ["mail/offer.eml"]],
      [{ messageType: "no such type" }, []],
      [{ since: "2022-03", until: "2022" }, ["letters/hund.txt"]],
      [{ until: "2024-03-05" }, ["letters/hund.txt", "mail/offer.eml"]],
      [{ path: "mail/", since: "2025" }, ["prices.csv"]],
      [{ path: "**/*.eml" }, ["mail/offer.eml", "prices.csv"]],
      [{ path: "*.csv" }, ["prices.csv"]],
      [{ path: "b?nk/n*" }, ["bank/near.txt"]],
      [{ path: "(" }, []],
    ]) {
      const listed = (await mesh.documents.list({ ...filters, limit: 2 })).items.map(placeOf);
      const searched = await found("tide table", { ...filters, limit: 2 });
      expect([filters, listed.sort(), searched.sort()]).toEqual([filters, expected, expected]);
    }
    const { messageType } = await mesh.documents.get("mail/offer.eml");
    expect(await found("tide", { messageType, person: "Okafor" })).toEqual(["mail/offer.eml"]);
    await expect(found("tide", { since: "5 March" })).rejects.toMatchObject({ code: "InvalidArgument" });
  });

  test("the command line takes the filters, and reads parts", async () => {
    const [[hit], listed] = await Promise.all([
      heddle.json("search", "tide", "--person", "Przybylski", "--until", "2024"),
      heddle.json("documents", "--path", "*.csv"),
    ]);
    expect([hit.paths, listed.map(placeOf)]).toEqual([["mail/offer.eml"], ["prices.csv"]]);
    expect(await heddle.json("parts", "show", hit.node, "0")).toMatchObject({ found: true, total: 1 });
  });

  test("the command line takes a query as several words, without quotes", async () => {
    const hits = await heddle.json("search", "the", "dog", "barked", "--limit", "3");
    expect(hits).toEqual(await mesh.documents.search("the dog barked", { limit: 3 }));
  });

  test("search, part search and reading a part need the same rights as reading the document", async () => {
    const nodes = (await mesh.documents.list()).items.map(({ node }) => node);
    const one = await nodeOf("letters/hund.txt");
    for (const user of ["nobody", "single", "others"]) await mesh.access.createUser(user);
    await mesh.access.grant(one, "single", "Viewer");
    await mesh.access.grant("default", "others", "Viewer");
    await mesh.access.deny(one, "others", "Viewer");
    for (const [user, expected] of [
      ["nobody", []],
      ["single", [one]],
      ["others", nodes.filter((node) => node !== one)],
    ]) {
      const view = mesh.as(user);
      const readable = async (suffix: string) =>
        (
          await Promise.all(
            nodes.map((node) =>
              view
                .node(node + suffix)
                .get()
                .then(
                  () => [node],
                  () => [],
                ),
            ),
          )
        ).flat();
      const distinct = (hits) => [...new Set(hits.map(({ node }) => node))].sort();
      expect([
        await readable(""),
        await readable("/_DocumentPart/000000"),
        distinct(await view.documents.search("Hund", { limit: Math.max(1, expected.length) })),
        distinct((await view.documents.searchParts("Hund", { namespace: "default", limit: 200 })).hits),
      ]).toEqual([expected, expected, expected, expected]);
    }
  });
});

describe("a job's log", () => {
  const logOf = async (job: { path: string }) => (await mesh.node(`${job.path}/_Log`).get())?.content;

  test("is searchable as each part completes, is sealed when the job ends, and is not listed as a document", async () => {
    const job = await mesh.jobs.enqueue(chatty, { fails: false });
    const [hit] = await until(async () => {
      const hits = await mesh.documents.searchLogs("kx55102");
      return hits.length > 0 && hits;
    });
    expect([hit.job, marked(hit), await logOf(job)]).toMatchObject([
      job.path,
      ["KX-55102"],
      { parts: 1, isSealed: false },
    ]);
    paused.open();
    expect(await job.result()).toBe("Conflict");
    const whole = `Fetching crate KX-55102\n${lines(40)}The disk ran out of space\n`;
    expect(await logOf(job)).toMatchObject({ characters: whole.length, parts: 2, isSealed: true });
    expect(await mesh.documents.part(hit.log, 1)).toMatchObject({ text: whole.slice(850), previous: 0, next: null });
    expect((await mesh.node(hit.part).get()).content.text).toBe(whole.slice(0, 1000));
    expect(await mesh.as("single").documents.searchLogs("crate")).toEqual([]);
    const { hits } = await mesh.documents.searchParts("KX-55102", { namespace: "default", limit: 200 });
    expect([...hits, ...(await mesh.documents.list()).items].filter(({ node }) => node.includes("_Log"))).toEqual([]);
  });

  test("is sealed when its job fails", async () => {
    const job = await mesh.jobs.enqueue(chatty, { fails: true });
    await until(async () => (await logOf(job))?.isSealed);
    expect(await mesh.documents.searchLogs("crate", { namespace: job.path })).toMatchObject([{ index: 0 }]);
  });

  test("is embedded only by a host that is configured to, which also embeds earlier logs", async () => {
    const embedded = () => inLogFile(heddle.store.data, "select 1 from records where type = 'LogPartEmbedded'").length;
    expect([embedded(), await mesh.documents.searchLogs("storage full")]).toEqual([0, []]);
    await mesh.close();
    const embedding = await heddle.open({ embedLogs: true });
    await until(() => embedded() === 3);
    expect(await embedding.documents.searchLogs("storage full")).toHaveLength(3);
  });
});
