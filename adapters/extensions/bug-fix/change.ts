import { isUtf8 } from "node:buffer";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Assignment, Change, Work } from "../../../services/extensions/bug-fix/ports.ts";
import { cleanRepository, git } from "./git.ts";
import { removeFolder } from "./workspace.ts";

/** A larger patch is too big to review. The limit is well below what a step can store. */
const PATCH_BYTES_MAX = 300_000;
const ATTRIBUTE_FILES = ":(glob,icase)**/.gitattributes";

/** Git would look into a nested repository, and obey its configuration. */
async function removeRepositoriesIn(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.name.toLowerCase() === ".git") await removeFolder(join(folder, entry.name));
    else if (entry.isDirectory()) await removeRepositoriesIn(join(folder, entry.name));
  }
}

/**
 * Builds the patch from the worktree's files, using a clean repository so that no hook or configuration that the agent
 * left can run.
 */
export async function changeIn(worktree: string, { remote, parent }: Assignment): Promise<Omit<Work, "summary">> {
  await removeRepositoriesIn(worktree);
  const folder = await cleanRepository(dirname(worktree), remote, parent);
  await git(folder, ["add", "--all"], { env: { GIT_WORK_TREE: worktree } });
  const diff = (...more: string[]) => git(folder, ["diff-index", "--cached", ...more]);
  // A workflow on a branch of the repository itself runs with the repository's secrets.
  if ((await diff("--name-only", "FETCH_HEAD", "--", ":(icase).github")).length > 0)
    return { fault: "The change touches .github." };
  // Under this attribute, the text in a patch is not the text that is checked out.
  if ((await diff("--name-only", "--text", "-Gworking-tree-encoding", "FETCH_HEAD", "--", ATTRIBUTE_FILES)).length > 0)
    return { fault: "The change touches a working-tree-encoding in .gitattributes." };
  // This same patch is reviewed and pushed. `--text` includes every changed byte, whatever a file's attributes or
  // content.
  const patch = await diff("--patch", "--text", "--full-index", "FETCH_HEAD");
  if (patch.length > PATCH_BYTES_MAX) return { fault: `The change is larger than ${PATCH_BYTES_MAX} bytes.` };
  return patch.length === 0
    ? {}
    : { change: { parent, patch: patch.toString("base64"), madeAt: new Date().toISOString() } };
}

const hexOf = (character: string) => character.codePointAt(0)?.toString(16);

function legibleLine(line: string): string {
  const bytes = Buffer.from(line, "latin1");
  return isUtf8(bytes)
    ? bytes.toString().replace(/\p{Cf}/gu, (invisible) => `\\u{${hexOf(invisible)}}`)
    : line.replace(/[\x80-\xff]/g, (byte) => `\\x${hexOf(byte)}`);
}

/** The patch for its reviewer, with escapes for invisible characters and for bytes that are not UTF-8. */
export const legibleDiff = ({ patch }: Change): string => atob(patch).split("\n").map(legibleLine).join("\n");
