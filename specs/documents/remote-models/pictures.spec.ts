import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../../doubles/model-server.ts";
import { inLogFile, install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { documentsOf } from "../support/listing.ts";
import { blankPage, trafficLight } from "./drawings.ts";

test("a photo ends as no-text while its model is unavailable, is labelled and found after a later run, and can be erased", async () => {
  const heddle = await install();
  const { folder: cache } = await heddle.json("models", "fetch", "--no-pictures");
  const hub = await startModelServer();
  hub.intercept = (response) => response.writeHead(403).end();
  const env = { HEDDLE_MODELS: scratchFolder(), HF_ENDPOINT: hub.url };
  for (const model of readdirSync(cache).filter((name) => !name.startsWith("siglip"))) {
    symlinkSync(join(cache, model), join(env.HEDDLE_MODELS, model));
  }
  const folder = scratchFolder({
    "photo.jpg": await trafficLight(),
    "blank.jpg": await blankPage(),
    "note.txt": "Lunch is at noon.",
  });

  expect(await heddle.startCli(["ingest", folder], { env }).ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("photo.jpg (no-text)"),
    stderr: expect.stringMatching(/without labels until the next ingest: Could not fetch google\/siglip/),
  });
  expect(hub.requests).toHaveLength(1);

  const mesh = await heddle.open();
  expect(await mesh.ingest(folder)).toMatchObject({ parsed: 0, unreadable: 0 });
  const photo = { paths: ["photo.jpg"], status: "no-text", text: "", picture: { labels: [{ name: "traffic-light" }] } };
  expect((await documentsOf(mesh)).filter(({ picture }) => picture)).toMatchObject([photo]);
  await mesh.documents.reparse("photo.jpg");
  expect(await mesh.documents.get("photo.jpg", { text: true })).toMatchObject(photo);
  expect((await mesh.documents.search("feu de signalisation"))[0].paths).toEqual(["photo.jpg"]);

  const traces = () => inLogFile(heddle.store.data, "select 1 from records where data like '%traffic light%'").length;
  expect(traces()).toBeGreaterThan(0);
  await heddle.json("erase", "photo.jpg", "--yes");
  expect(await mesh.documents.search("traffic light")).toMatchObject([{ paths: ["note.txt"] }]);
  expect([traces(), (await mesh.audit.verify()).ok]).toEqual([0, true]);
});
