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
      // A stop may change who is first, but not whom the handler has taken for first. An undisturbed race is certain.
      const expected = predict(program, ({ kind, id }, candidates) =>
        candidates.includes(choices.get(id)) && (kind !== "race" || trouble !== "nothing")
          ? choices.get(id)
          : candidates[0],
      );
      // A crash in a job's last attempt is its last failure.
      const isCutOff = trouble === "stops and crashes" && attempts === ATTEMPTS_MAX && /^HostLost/.test(found.ending);
      const { ending, effects } = isCutOff && expected.attempts === ATTEMPTS_MAX ? { ...expected, ending: found.ending } : expected;
      expect({ trouble, program, ...found }).toEqual({ trouble, program, ending, effects, warnings: [] });
      if (trouble !== "stops and crashes")
        expect({ trouble, attempts }).toEqual({ trouble, attempts: expected.attempts });
    }
  });
});
