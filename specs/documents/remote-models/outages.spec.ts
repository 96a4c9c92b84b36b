import { startModelServer } from "../../doubles/model-server.ts";
import { inLogFile, install } from "../../support/installation.ts";
import { scratchFolder, until } from "../../support/scratch.ts";
import { documentsOf } from "../support/listing.ts";

let heddle, mesh, server;

const down = (response) => response.writeHead(500).end("out of memory");
const jobsIn = async (partition, jobType = "heddle.read-document") =>
  (await mesh.jobs.list({ partition })).items.filter((job) => job.jobType === jobType);

beforeAll(async () => {
  server = await startModelServer();
  heddle = await install();
  const apiKey = `file:${scratchFolder({ key: "sk-for-this-spec" })}/key`;
  mesh = await heddle.open({ models: { gpu: server.model("embeddings", "eu", { apiKey }) } });
});

test("a model that is down parks its jobs without using up attempts, and they resume when it is back", async () => {
  server.intercept = down;
  const folder = scratchFolder({ "a.txt": "The first letter.", "b.txt": "The second letter." });
  const { code, stderr } = await heddle.cli("ingest", folder);
  const reason = expect.stringMatching(/The model gpu is down: .* answered 500: out of memory/);
  expect([code, stderr]).toEqual([1, reason]);
  expect(await jobsIn("default")).toMatchObject(
    Array(2).fill({ status: "parked", attempt: 1, failure: { message: reason } }),
  );
  expect(await mesh.models.get()).toMatchObject({ outage: reason });
  await expect(mesh.documents.search("letter")).rejects.toMatchObject({ code: "Unavailable", message: reason });

  server.intercept = undefined;
  await until(async () => (await jobsIn("default", "heddle.ingest"))[0].status === "succeeded");
  expect(await jobsIn("default")).toMatchObject(Array(2).fill({ status: "succeeded", attempt: 1 }));
  expect(await jobsIn("default", "heddle.await-model")).toHaveLength(1);
  expect((await documentsOf(mesh)).map(({ status }) => status)).toEqual(["indexed", "indexed"]);
});

test("an ingest checks at once whether the model is back, and neither the key nor a text is stored with the reason", async () => {
  server.intercept = (response, raw) => response.writeHead(401).end(`Bad key sk-for-this-spec for ${raw}`);
  const folder = scratchFolder({ "a.txt": "Zymoglyphitis." });
  await expect(mesh.ingest(folder, { partition: "keys" })).rejects.toMatchObject({
    code: "Parked",
    message: expect.stringMatching(/401: Bad key \[secret\]/),
  });
  const leaks = "select type from records where data like '%sk-for-this%' or data like '%Zymoglyphitis%'";
  expect(inLogFile(heddle.store.data, leaks)).toEqual([{ type: "TextStored" }]);

  server.intercept = undefined;
  expect(await mesh.ingest(folder, { partition: "keys" })).toMatchObject({ documents: 1, unreadable: 0 });
  expect(server.requests.at(-1).headers.authorization).toBe("Bearer sk-for-this-spec");
});

test("a change of residency frees the jobs that wait for a model", async () => {
  server.intercept = down;
  const folder = scratchFolder({ "a.txt": "A letter." });
  await expect(mesh.ingest(folder, { partition: "freed" })).rejects.toMatchObject({ code: "Parked" });
  const { job } = await mesh.models.setResidency("freed", []);
  expect(await mesh.models.awaitEmbedding(job)).toEqual({});
  expect((await mesh.documents.list({ partition: "freed" })).items).toMatchObject([{ status: "indexed" }]);
});

test.each([
  ["refuses", (response, raw) => response.writeHead(400).end(raw), /gpu failed: .* answered 400$/],
  ["gives no vector for", (response) => response.end('{"data":[]}'), /gpu failed: .* of another protocol$/],
])("a model that %s one text is not down", async (_, answer, message) => {
  server.intercept = (response, raw) => raw.includes("poison") && answer(response, raw);
  await expect(mesh.documents.search("poison", { partition: "default" })).rejects.toThrow(message);
});

test("a model that is busy for a moment is asked again", async () => {
  let refusals = 1;
  server.intercept = (response) => refusals-- > 0 && response.writeHead(429).end();
  expect(await mesh.documents.search("letter", { partition: "default" })).toHaveLength(2);
});

test.each([
  [
    '{"a": {"kind": "chat", "url": "http://localhost/v1", "model": "m", "apiKey": "sk-pasted"}}',
    /env:NAME or file:PATH/,
  ],
  ['{"a": {"kind": "ner", "url": "http://me:sk-pasted@localhost"}}', /address alone/],
  ["sk-pasted", /HEDDLE_REMOTE_MODELS is not JSON/],
])("a secret in the settings is refused without being repeated: %s", async (json, message) => {
  process.env.HEDDLE_REMOTE_MODELS = json;
  const error = await heddle
    .open()
    .catch((error) => error)
    .finally(() => delete process.env.HEDDLE_REMOTE_MODELS);
  expect(error).toMatchObject({ code: "InvalidArgument", message: expect.stringMatching(message) });
  expect(error.message).not.toContain("sk-pasted");
});
