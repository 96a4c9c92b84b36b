import { jest } from "@jest/globals";
import sharp from "sharp";
import { trainPack } from "../../../adapters/documents/models/pack-commands.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { trafficLight } from "../remote-models/drawings.ts";
import { scanOf } from "../support/documents.ts";
import { documentsOf } from "../support/listing.ts";
import { useQuickHost } from "../support/quick-host.ts";

let mesh;
const { models } = useQuickHost((opened) => {
  mesh = opened;
});

const packWith = (kinds: object) =>
  scratchFolder({ "taxonomy.jsonc": '{ "extends": "generic" }', "pictures.jsonc": JSON.stringify(kinds) });

const kindsIn = async (partition: string) =>
  Object.fromEntries(
    (await documentsOf(mesh, { partition })).map(({ paths, picture }) => [paths[0], picture?.labels[0].name]),
  );

const firstHit = async (query: string, partition: string) =>
  (await mesh.documents.search(query, { partition }))[0].paths[0];

/** Hides the picture model from every caller, as a failed download does. */
function withoutPictureModel() {
  const { withHeads } = models;
  const describePicture = () => Promise.reject(new HeddleError("Unavailable", "There is no network."));
  jest.spyOn(models, "describePicture").mockImplementation(describePicture);
  jest.spyOn(models, "withHeads").mockImplementation((heads) => ({ ...withHeads(heads), describePicture }));
}

test("a photo with some text is found by that text at once, and by what it shows once the model is there", async () => {
  const words = await sharp(scanOf("Harbour Road closed until Monday")).trim().toBuffer();
  const margin = { top: 40, bottom: 40, left: 40, right: 40, background: "white" };
  const notice = await sharp(words).resize(1100).extend(margin).toBuffer();
  const photo = await sharp(await trafficLight())
    .modulate({ brightness: 0.7 })
    .resize(1400)
    .composite([{ input: notice, gravity: "south" }])
    .jpeg()
    .toBuffer();
  const folder = scratchFolder({
    "junction.jpg": photo,
    "page.png": scanOf("The minutes of the last meeting were approved."),
    "crossing.txt": "Cars waited at the crossing for an hour.",
  });

  withoutPictureModel();
  await mesh.ingest(folder, { partition: "streets" });
  expect(await firstHit("Harbour Road", "streets")).toBe("junction.jpg");
  expect(await kindsIn("streets")).toEqual({});

  jest.restoreAllMocks();
  expect(await mesh.ingest(folder, { partition: "streets" })).toMatchObject({ parsed: 0 });
  expect(await kindsIn("streets")).toEqual({ "junction.jpg": "traffic-light" });
  expect([await firstHit("Ampel", "streets"), await firstHit("Harbour Road", "streets")]).toEqual([
    "junction.jpg",
    "junction.jpg",
  ]);
});

test("a pack's new kind needs training, and then labels the photos that were ingested before", async () => {
  const star = `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="300"><rect width="300" height="300" fill="#124"/>
    <path d="M150 30 179 118 271 118 197 172 225 260 150 206 75 260 103 172 29 118 121 118Z" fill="gold"/></svg>`;
  const folder = scratchFolder({
    "a.png": await sharp(Buffer.from(star)).png().toBuffer(),
    "b.jpg": await trafficLight(),
  });
  await mesh.ingest(folder, { partition: "shapes" });

  const pack = packWith({ badge: ["a yellow five-pointed star", "ein gelber Stern mit fünf Zacken"] });
  await expect(mesh.ingest(folder, { partition: "shapes", pack })).rejects.toThrow(/"badge".*heddle pack train/);
  await trainPack(pack);
  expect(await mesh.ingest(folder, { partition: "shapes", pack })).toMatchObject({ parsed: 0 });

  expect(await kindsIn("shapes")).toEqual({ "a.png": "badge", "b.jpg": "traffic-light" });
  const [hit] = await mesh.documents.search("Zacken", { partition: "shapes" });
  expect(hit).toMatchObject({ paths: ["a.png"], snippet: expect.stringContaining("Zacken") });
});

test.each([
  ["no description", { badge: [] }],
  ["a text in place of a list", { badge: "a star" }],
  ["a name in capitals", { Badge: ["a star"] }],
])("a kind with %s is refused", async (_, kinds) => {
  await expect(models.prepare(packWith(kinds), () => {})).rejects.toMatchObject({
    code: "InvalidArgument",
    message: expect.stringMatching(/pictures.jsonc is not valid/),
  });
});
