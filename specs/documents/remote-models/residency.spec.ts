import { rmSync } from "node:fs";
import { openAiResponder } from "../../../adapters/sdk/index.ts";
import { startModelServer } from "../../doubles/model-server.ts";
import { eventTypesOf, inLogFile, install } from "../../support/installation.ts";
import { scratchFolder, until } from "../../support/scratch.ts";
import { trafficLight } from "./drawings.ts";

const KINDS = ["embeddings", "ner", "chat", "vision"];
const LETTER = "Ida Quillfeather. The car was towed in Zymoglyph.";

let heddle, mesh, eu, us, undeclared;

const allKinds = (prefix, server, region) =>
  Object.fromEntries(KINDS.map((kind) => [`${prefix}-${kind}`, server.model(kind, region)]));
const responderAt = (server, region) => openAiResponder({ baseUrl: `${server.url}/v1`, model: "tiny", region });
const setResidency = async (partition, regions) =>
  mesh.models.awaitEmbedding((await mesh.models.setResidency(partition, regions)).job);
const bestFor = async (query, partition?) => (await mesh.documents.search(query, { partition }))[0]?.paths[0];

beforeAll(async () => {
  [eu, us, undeclared] = await Promise.all([startModelServer(), startModelServer(), startModelServer()]);
  eu.entities = () => [{ text: "Ida Quillfeather", label: "person", start: 0, score: 0.9 }];
  eu.chat = () => "A signal beside a road.";
  heddle = await install();
  mesh = await heddle.open({
    models: {
      ...allKinds("nowhere", undeclared, undefined),
      ...allKinds("us", us, "us"),
      ...allKinds("london", us, "eu-west-2"),
      ...allKinds("eu", eu, "EU"),
    },
    responders: { eu: responderAt(eu, "eu"), us: responderAt(us, "us"), nowhere: responderAt(undeclared, undefined) },
  });
});

beforeEach(() => {
  for (const server of [eu, us, undeclared]) Object.assign(server, { requests: [], intercept: undefined });
});

test("no byte of an EU partition reaches an endpoint outside the EU: no text, picture, query or thread", async () => {
  await mesh.ingest(
    scratchFolder({ "letter.txt": LETTER, "rain.txt": "Rain all day.", "photo.jpg": await trafficLight() }),
  );
  expect([await bestFor("automobile"), await bestFor("signal")]).toEqual(["letter.txt", "photo.jpg"]);
  const answers = await Promise.all(
    ["eu", "us", "nowhere"].map(async (responder) => {
      const thread = await mesh.threads.start("default/topic", "Where is my car?", { responder });
      return (await mesh.threads.atRest(thread)).messages.at(-1).text;
    }),
  );

  expect(answers).toEqual([
    "A signal beside a road.",
    expect.stringMatching(/is in the region us, so the residency of default/),
    expect.stringMatching(/declares no region/),
  ]);
  expect([us.requests, undeclared.requests]).toEqual([[], []]);
  expect(["Zymoglyph", "data:image/jpeg", "automobile", "Where is my car?"].filter(eu.saw)).toHaveLength(4);
  const photo = eu.requests.map(({ raw }) => /base64,([^"]+)/.exec(raw)?.[1]).find(Boolean);
  expect(Buffer.from(photo, "base64").includes("Wuzzleworth")).toBe(false);
});

test("a query across partitions goes only to models that they all allow, and the rest are searched by words alone", async () => {
  await mesh.ingest(scratchFolder(), { partition: "texas" });
  await setResidency("texas", ["us"]);
  await mesh.ingest(scratchFolder({ "ranch.txt": "A car on the ranch." }), { partition: "texas" });
  expect([await bestFor("automobile", "texas"), us.saw("ranch"), eu.requests]).toEqual(["ranch.txt", true, []]);

  us.requests = [];
  expect(await bestFor("on the ranch")).toBe("ranch.txt");
  expect([us.requests, eu.requests, undeclared.requests]).toEqual([[], [], []]);
});

test("a redirect is not followed", async () => {
  eu.intercept = (response) => response.writeHead(307, { location: `${us.url}/v1/embeddings` }).end();
  await expect(bestFor("car", "default")).rejects.toMatchObject({
    code: "Unavailable",
    message: expect.stringMatching(/eu-embeddings is down: .* 307, a redirect/),
  });
  expect(us.requests).toEqual([]);
});

test("the local model is used if no remote one fits, and a job embeds again from stored text alone", async () => {
  const folder = scratchFolder({ "vet.txt": "The kitten was vaccinated.", "bank.txt": "Your loan is due." });
  await mesh.ingest(folder, { partition: "private" });
  rmSync(folder, { recursive: true });
  eu.requests = [];

  expect(await heddle.json("models", "residency", "none", "--partition", "private")).toMatchObject({
    regions: [],
    embeddingModel: expect.stringContaining("granite"),
  });
  const [hit] = await mesh.documents.search("Katze beim Tierarzt", { partition: "private" });
  expect([hit.paths, eu.requests]).toEqual([["vet.txt"], []]);
  expect((await eventTypesOf(mesh, hit.node)).slice(-3)).toEqual([
    "DocumentIndexed",
    "DocumentReclaimed",
    "DocumentIndexed",
  ]);
});

test("only a partition's Admins set its residency, and only through its command", async () => {
  await mesh.access.createUser("ed");
  await mesh.access.grant("texas", "ed", "Editor");
  const ed = mesh.as("ed");
  await expect(ed.models.setResidency("texas", ["cn"])).rejects.toMatchObject({ code: "AccessDenied" });
  await expect(ed.node("texas/_Residency").mergePatch({ regions: ["cn"] })).rejects.toThrow();
  await expect(ed.node("texas/_Residency").delete()).rejects.toThrow();
  await expect(ed.models.get("default")).rejects.toMatchObject({ code: "AccessDenied" });
  await expect(mesh.models.setResidency("texas", ["not a region"])).rejects.toMatchObject({ code: "InvalidArgument" });
  const { regions, remote } = await ed.models.get("texas");
  expect([regions, remote.filter(({ use }) => use === "serves").map(({ name }) => name)]).toEqual([
    ["us"],
    KINDS.map((kind) => `us-${kind}`),
  ]);
});

test("a host that starts with another embedding model embeds again, and never mixes the two", async () => {
  await mesh.close();
  const parses = () => inLogFile(heddle.store.data, "select 1 from records where type = 'DocumentExtracted'").length;
  const before = parses();
  const models = { next: eu.model("embeddings", "eu", { queryPrefix: "query: ", documentPrefix: "passage: " }) };

  mesh = await heddle.open({ models, runJobs: false });
  expect([await bestFor("automobile", "default"), await bestFor("towed", "default")]).toEqual([
    undefined,
    "letter.txt",
  ]);
  expect(heddle.warnings.at(-1)).toMatch(/exact words only/);
  await mesh.close();

  mesh = await heddle.open({ models });
  await until(() => mesh.node("Admin/_Job/_re-embed-all-1").get());
  await mesh.jobs.at("Admin/_Job/_re-embed-all-1").result();
  expect([await bestFor("automobile", "default"), parses()]).toEqual(["letter.txt", before]);
  expect([`passage: ${LETTER}`, "passage: A signal", "query: automobile"].filter(eu.saw)).toHaveLength(3);
});
