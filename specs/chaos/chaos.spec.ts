import { execFile } from "node:child_process";
import { jest } from "@jest/globals";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { FENCED, ONCE } from "../simulation/checker.ts";
import { scratchFolder } from "../support/scratch.ts";
import { checkReplay, REPLAYED } from "./checker.ts";

// Each storm starts its own PostgreSQL in order to crash it. If the test URL is set, PostgreSQL is available here.
const withPostgres = process.env.HEDDLE_TEST_POSTGRES_URL ? describe : describe.skip;

// A run has its own timeouts, which report what hung.
jest.setTimeout(900_000);

let scratch: string;
beforeAll(() => {
  scratch = scratchFolder();
});

function run(program: string, ...args: string[]): Promise<{ code: number | null; output: string }> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { env: { ...process.env, TMPDIR: scratch } }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, output: stdout + stderr }),
    );
  });
}

const CHAOS = [process.execPath, packageFile("specs/chaos/main.mjs"), "--seed", "1"] as const;
const storm = (...args: string[]) => run("bash", packageFile("infra/with-postgres.sh"), ...CHAOS, "storm", ...args);
const held = (figure: RegExp) => ({ code: 0, output: expect.stringMatching(`${figure.source}[^]*All held`) });

// These spend most of their time waiting for leases to expire, so they run concurrently.
withPostgres("a cluster of three processes", () => {
  test.concurrent("loses nothing, and records nothing twice, under one fault of each kind", async () => {
    expect(await storm("--size", "short")).toEqual(held(/documents indexed +20\n +rows compared with a replay +\d+/));
  });

  test.concurrent.each([
    { guard: "fencing", broken: FENCED },
    { guard: "claim-revision", broken: ONCE },
  ])("fails the check without its $guard", async ({ guard, broken }) => {
    expect(await storm("--size", "tiny", "--without", guard)).toEqual({
      code: 1,
      output: expect.stringMatching(new RegExp(`BROKEN \\(\\d+\\): ${broken}`)),
    });
  });
});

describe("an embedded host", () => {
  test("loses no acknowledged write to kill -9, and refuses a second host on its folder", async () => {
    expect(await run(...CHAOS, "kills", "--size", "short")).toEqual(held(/kills amid writes +3\n/));
  });

  (process.platform === "linux" ? test : test.skip)(
    "reports a full disk, and continues once there is space again",
    async () => {
      expect(await run(...CHAOS, "disk", "--size", "short")).toEqual(held(/filled by/));
    },
  );
});

test("the checker finds a row that is missing from the read models or is duplicated", () => {
  expect(checkReplay(["a", "a", "c"], ["c", "a", "b"])).toEqual([
    { invariant: REPLAYED, detail: "only the live ones have a" },
    { invariant: REPLAYED, detail: "only the replay has b" },
  ]);
});
