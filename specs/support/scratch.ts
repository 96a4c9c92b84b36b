import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

type Cleanup = () => unknown;

const ofFile: Cleanup[] = [];
let ofTest: Cleanup[] | undefined;

async function runAll(cleanups: Cleanup[]) {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

beforeEach(() => {
  ofTest = [];
});
afterEach(async () => {
  await runAll(ofTest ?? []);
  ofTest = undefined;
});
afterAll(() => runAll(ofFile));

/** Runs at the end of the current test, or of the file when called from `beforeAll`. Last in, first out. */
export const afterwards = (cleanup: Cleanup) => void (ofTest ?? ofFile).push(cleanup);

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function scratchFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "heddle-spec-")));
  afterwards(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  writeFiles(folder, files);
  return folder;
}

/** Polls until the answer is truthy, and returns it. The test's own time limit ends the wait. */
export async function until<Answer>(ask: () => Answer | Promise<Answer>): Promise<NonNullable<Answer>> {
  for (const during = ofTest; ofTest === during; await sleep(10)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`Never true: ${ask}`);
}

/** A promise that the test resolves when it chooses. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
