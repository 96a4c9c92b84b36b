import { defineJob, defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { inLogFile, install } from "../../support/installation.ts";
import { until } from "../../support/scratch.ts";

const Claim = defineNodeType("Claim", z.object({ tags: z.string() }));

const WRITTEN_OUT = {
  a: [Claim.changed(({ tags }) => tags.includes("a")), ({ id }) => `a${id}`],
  b: [Claim.changed(({ tags }) => tags.includes("b")), ({ id }) => `b${id}`],
  c: [Claim.changed(({ tags }) => tags.includes("c")), ({ id }) => `c${id}`],
};

const STYLES = {
  "written out": (tag: string) => WRITTEN_OUT[tag],
  "made by a loop": (tag: string) => [Claim.changed(({ tags }) => tags.includes(tag)), ({ id }) => `${tag}${id}`],
};

/** A program whose triggers change from start to start. They are given as letters, with a capital for a backfill. */
async function program(triggerFor) {
  const heddle = await install({ database: "unused" });
  const seen: string[] = [];
  let claims = 0;
  const forget = (condition: string) => inLogFile(heddle.store.data, `delete from records where ${condition}`);

  function open(letters: string, runJobs: boolean) {
    let builder = defineJob("settle").input(z.string());
    for (const letter of letters) {
      builder = builder.on(...triggerFor(letter.toLowerCase()), { backfill: letter !== letter.toLowerCase() });
    }
    return heddle.open({ jobs: [builder.run((_, input) => void seen.push(input))], runJobs });
  }

  const claim = (mesh) => mesh.node(Claim, `default/${++claims}`).create({ tags: "abc" });

  return {
    /** Adds a claim that no trigger handles yet. */
    async write(letters: string) {
      const mesh = await open(letters, false);
      await claim(mesh);
      await mesh.close();
    },
    /** Adds a claim, and gives the jobs that have run since the last call. */
    async run(letters: string, count: number) {
      const mesh = await open(letters, true);
      await claim(mesh);
      await until(
        () => seen.length >= count && seen.filter((one) => one.slice(1) === `${claims}`).length >= letters.length,
      );
      await mesh.close();
      expect(heddle.warnings).toEqual([]);
      return seen.splice(0).sort().join(" ");
    },
    /** Leaves the log as a crash would have, before any checkpoint was saved. */
    loseProgress: () => forget("type = 'CheckpointReached' and stream like '%trigger%'"),
    /** Leaves the log as version 0.1.0 wrote it. */
    loseLineages: () => forget("type = 'TriggersDeclared'"),
  };
}

describe.each(Object.entries(STYLES))("triggers that are %s", (_, triggerFor) => {
  test("repeat and lose nothing when they are reordered after a crash", async () => {
    const { run, write, loseProgress } = await program(triggerFor);
    expect(await run("ab", 2)).toBe("a1 b1");
    loseProgress();
    await write("ab");
    expect(await run("ba", 4)).toBe("a2 a3 b2 b3");
  });

  test("miss no changes when an earlier trigger is removed", async () => {
    const { run, write } = await program(triggerFor);
    await write("abc");
    expect(await run("c", 2)).toBe("c1 c2");
  });

  test("backfill only the one that is added in front", async () => {
    const { run } = await program(triggerFor);
    expect(await run("a", 1)).toBe("a1");
    expect(await run("Ba", 3)).toBe("a2 b1 b2");
    expect(await run("CBa", 5)).toBe("a3 b3 c1 c2 c3");
  });

  test("do not backfill again when one is added in front", async () => {
    const { run } = await program(triggerFor);
    expect(await run("A", 1)).toBe("a1");
    expect(await run("bA", 2)).toBe("a2 b2");
    expect(await run("ab", 2)).toBe("a3 b3");
  });

  test("run a backfill that is requested later, and repeat nothing", async () => {
    const { run, write } = await program(triggerFor);
    await write("");
    expect(await run("a", 1)).toBe("a2");
    expect(await run("A", 2)).toBe("a1 a3");
  });

  test("resume from checkpoints that are numbered by declaration order, even with a trigger added in front", async () => {
    const { run, write, loseLineages } = await program(triggerFor);
    expect(await run("A", 1)).toBe("a1");
    await write("A");
    loseLineages();
    expect(await run("bA", 3)).toBe("a2 a3 b3");
  });
});

test("a trigger that is added in front starts at that point, and the existing trigger misses no change", async () => {
  const { run, write } = await program(STYLES["written out"]);
  await write("a");
  await write("ba");
  expect(await run("cba", 6)).toBe("a1 a2 a3 b2 b3 c3");
});

test("a new trigger does not inherit the checkpoint of one that was removed earlier", async () => {
  const { run } = await program(STYLES["written out"]);
  await run("ab", 2);
  await run("a", 1);
  expect(await run("ac", 2)).toBe("a3 c3");
  expect(await run("abc", 5)).toBe("a4 b2 b3 b4 c4");
});

test("edited triggers keep their checkpoints, and repeat no job", async () => {
  let style = "written out";
  const { run, write, loseProgress } = await program((tag) => STYLES[style](tag));
  await run("AB", 2);
  await write("AB");
  loseProgress();
  style = "made by a loop";
  expect(await run("BA", 4)).toBe("a2 a3 b2 b3");
});
