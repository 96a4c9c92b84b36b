import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createLocalModels } from "../../../adapters/documents/models/local-models.ts";
import { serveModels } from "../../../adapters/documents/remote-models/service/server.ts";
import { install } from "../../support/installation.ts";
import { afterwards, scratchFolder } from "../../support/scratch.ts";
import { trafficLight } from "./drawings.ts";
import { headsFinding, withRemote } from "./support.ts";

const LETTER = "Dear Mr Thomas Becker,\n\nyour kitten has been vaccinated.\n\nKind regards,\nSarah Miller";
const LOOPBACK = { host: "127.0.0.1", port: 0, token: undefined, packs: [] };

/** A service with these heads, and with the real models' name. */
async function serviceOf(heads, options = {}) {
  const local = createLocalModels();
  afterwards(local.close);
  const service = await serveModels({ ...local, ...heads }, { ...LOOPBACK, ...options });
  afterwards(service.close);
  return service.url;
}

test("a host that is configured with heddle models serve labels, embeds and sees pictures without a model of its own", async () => {
  const heddle = await install();
  const token = { MODELS_TOKEN: "for-this-spec" };
  const { child } = heddle.startCli(["models", "serve", "--port", "0", "--token", "env:MODELS_TOKEN", "--json"], {
    env: token,
  });
  const { url } = JSON.parse((await once(child.stdout, "data")).join(""));
  const env = {
    ...token,
    HEDDLE_MODELS: scratchFolder(),
    HF_ENDPOINT: url,
    HEDDLE_REMOTE_MODELS: JSON.stringify({ pods: { kind: "heddle", url, region: "eu", apiKey: "env:MODELS_TOKEN" } }),
  };
  const json = async (...args) => JSON.parse((await heddle.startCli([...args, "--json"], { env }).ended).stdout);

  await json("ingest", scratchFolder({ "vet.txt": LETTER, "photo.jpg": await trafficLight() }));
  expect(await json("search", "Katze geimpft", "--person", "Sarah Miller")).toMatchObject([{ paths: ["vet.txt"] }]);
  expect(readdirSync(env.HEDDLE_MODELS)).toEqual([]);

  // The vectors are the same as a host's own, so a host that stops using the service embeds nothing again.
  const { documents } = await heddle.open();
  expect((await documents.get("photo.jpg")).picture.labels).toMatchObject([{ name: "traffic-light" }]);
  expect((await documents.search("a signal at a road junction"))[0].paths).toEqual(["photo.jpg"]);
  child.kill();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("it needs a token to listen beyond loopback, and then answers only those who have it", async () => {
  await expect(serveModels({}, { ...LOOPBACK, host: "0.0.0.0" })).rejects.toThrow(/give a token/);
  const keys = scratchFolder({ right: "right", wrong: "wrong" });
  const url = await serviceOf(headsFinding({}), { token: `file:${keys}/right` });
  const prepareWith = (key) =>
    withRemote({}, { kind: "heddle", url, apiKey: key && `file:${keys}/${key}` }).prepare("generic");
  await expect(prepareWith("right")).resolves.toHaveProperty("roles");
  for (const key of ["wrong", undefined]) await expect(prepareWith(key)).rejects.toThrow(/401/);
});

test("without a token it refuses pages in a browser, and it reads no folder that it was not given", async () => {
  const url = await serviceOf(headsFinding({}));
  expect((await fetch(url, { method: "POST", headers: { origin: "http://page.test" } })).status).toBe(401);
  await expect(withRemote({}, { kind: "heddle", url }).prepare(scratchFolder())).rejects.toMatchObject({
    code: "InvalidArgument",
    message: expect.stringMatching(/Start it with --pack/),
  });
});

test("a host rejects the service's vectors if they are from another model, and names that the text does not contain", async () => {
  const other = await serviceOf({ embeddingModel: "another" });
  await expect(withRemote({}, { kind: "heddle", url: other }).embedQuery("a")).rejects.toThrow(/404/);

  const heads = headsFinding({ "Sarah Miller": 1 });
  async function label(text) {
    const { model, persons } = await heads.label(text);
    const invented = [
      { ...persons[0], name: "Mallory Ory" },
      { ...persons[0], role: "superuser" },
    ];
    return { model, persons: [...persons, ...invented], messageType: null, organisations: [], addresses: [] };
  }
  const url = await serviceOf({ ...heads, label });
  const { persons } = await withRemote({}, { kind: "heddle", url }).label(LETTER, "generic");
  expect(persons).toMatchObject([{ name: "Sarah Miller", role: "patient" }]);
});
