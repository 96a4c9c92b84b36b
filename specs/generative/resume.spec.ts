import { World } from "../simulation/world.ts";
import { ATTEMPTS_MAX, predict } from "./resume/model.ts";
import { play, type Trouble } from "./resume/play.ts";
import { generate } from "./resume/programs.ts";
import { seeds } from "./seeds.ts";

const TROUBLES: readonly Trouble[] = ["nothing", "stops", "stops and crashes"];

describe("a resume changes nothing", () => {
  test.each(seeds(25))("seed %i", async (seed) => {
    const program = generate(new World(seed));
    for (const trouble of TROUBLES) {
      const { choices, attempts, ...found } = await play(program, seed, trouble);
      const expected = predict(program, ({ kind, id }, candidates) => {
        // A restart holds a child up, and a crash a step too. Which step fails first is a matter of milliseconds.
        const hasChild = candidates.some((runner) => runner.startsWith("child"));
        const isCertain = kind === "race" && (trouble === "nothing" || (trouble === "stops" && !hasChild));
        return !isCertain && candidates.includes(choices.get(id)) ? choices.get(id) : candidates[0];
      });
      // A crash in a job's last attempt is its last failure.
      const isCutOff = trouble === "stops and crashes" && attempts === ATTEMPTS_MAX && /^HostLost/.test(found.ending);
      const { ending, effects } =
        isCutOff && expected.attempts === ATTEMPTS_MAX ? { ...expected, ending: found.ending } : expected;
      expect({ trouble, program, ...found }).toEqual({ trouble, program, ending, effects, warnings: [] });
      if (trouble !== "stops and crashes")
        expect({ trouble, attempts }).toEqual({ trouble, attempts: expected.attempts });
    }
  });
});
