import { World } from "../simulation/world.ts";
import { ATTEMPTS_MAX, predict } from "./resume/model.ts";
import { type Disruption, play } from "./resume/play.ts";
import { generate } from "./resume/programs.ts";
import { seeds } from "./seeds.ts";

const DISRUPTIONS: readonly Disruption[] = ["nothing", "stops", "stops and crashes"];

describe("resuming a job does not change its outcome", () => {
  test.each(seeds(25))("seed %i", async (seed) => {
    const program = generate(new World(seed));
    for (const disruption of DISRUPTIONS) {
      const { choices, attempts, ...found } = await play(program, seed, disruption);
      const expected = predict(program, ({ kind, id }, candidates) => {
        // A restart delays a child, and a crash also delays a step. Which step fails first depends on milliseconds.
        const hasChild = candidates.some((runner) => runner.startsWith("child"));
        const isCertain = kind === "race" && (disruption === "nothing" || (disruption === "stops" && !hasChild));
        return !isCertain && candidates.includes(choices.get(id)) ? choices.get(id) : candidates[0];
      });
      // A crash during a job's last attempt fails the job.
      const isCutOff =
        disruption === "stops and crashes" && attempts === ATTEMPTS_MAX && /^HostLost/.test(found.ending);
      const { ending, effects } =
        isCutOff && expected.attempts === ATTEMPTS_MAX ? { ...expected, ending: found.ending } : expected;
      expect({ disruption, program, ...found }).toEqual({ disruption, program, ending, effects, warnings: [] });
      if (disruption !== "stops and crashes")
        expect({ disruption, attempts }).toEqual({ disruption, attempts: expected.attempts });
    }
  });
});
