import { defineNodeType, z } from "../../adapters/sdk/index.ts";
import { install } from "../support/installation.ts";
import { until } from "../support/scratch.ts";

const Note = defineNodeType("Note", z.object({}));
const Secret = defineNodeType("Secret", z.object({}));

test("change counts cover only what the caller can read, restart when rights change, and end when the caller is disabled", async () => {
  const mesh = await (await install()).open();
  await mesh.access.createUser("ana");
  const ana = mesh.as("ana");
  const seen = [];
  let failure;
  ana.nodes.changeCounts$().subscribe({ next: (value) => seen.push(value), error: (error) => (failure = error) });
  await until(() => seen.length > 0);

  await mesh.node(Secret, "default/secret").create({});
  await ana.node(Note, "ana/note").create({});
  const { era, counts } = await until(() => seen.find(({ counts }) => counts.Note));
  expect(counts.Secret).toBeUndefined();

  await mesh.access.grant("default", "ana", "Viewer");
  await until(() => seen.at(-1).era !== era);
  await mesh.node(Secret, "default/another").create({});
  await until(() => seen.at(-1).counts.Secret);

  await mesh.access.setDisabled("ana", true);
  expect(await until(() => failure)).toMatchObject({ code: "AccessDenied" });
});
