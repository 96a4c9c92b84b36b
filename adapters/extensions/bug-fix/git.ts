import { execFile } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import pRetry from "p-retry";
import type { Remote } from "../../../services/extensions/github/ports.ts";
import { HeddleError } from "../../kernel/public.ts";

const OUTPUT_BYTES_MAX = 64 * 1024 * 1024;
const COMMAND_MS_MAX = 600_000;
/** The environment variables that are needed to find git and to work behind a corporate proxy. */
const PASSED_ON = /^(?:PATH|(?:HTTPS?|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|GIT_SSL_CAINFO)$/i;

type Options = Readonly<{ remote?: Remote; input?: Buffer | string; env?: NodeJS.ProcessEnv }>;

/** Passes the token through one command's environment, so that it appears in no file or argument. */
const credentialFor = async ({ url, token }: Remote) => ({
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
  GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${await token()}`)}`,
});

/** Runs git without a shell, ignoring the user's and the system's git configuration. */
export async function git(
  folder: string,
  args: readonly string[],
  { remote, input, env }: Options = {},
): Promise<Buffer> {
  const environment = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "http:https",
    ...(remote && (await credentialFor(remote))),
    ...env,
  };
  const options = {
    cwd: folder,
    env: environment,
    encoding: "buffer",
    maxBuffer: OUTPUT_BYTES_MAX,
    timeout: COMMAND_MS_MAX,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile("git", args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      reject(new HeddleError("Unavailable", `git ${args[0]} failed: ${stderr.toString().trim() || error.message}`));
    });
    child.stdin?.on("error", () => {}).end(input); // If git stops reading, its exit status reports the error.
  });
}

export const gitLine = async (...call: Parameters<typeof git>): Promise<string> =>
  (await git(...call)).toString().trim();

/** Turns an empty folder into a repository with just this commit and no hooks. */
export async function fetchInto(folder: string, remote: Remote, sha: string): Promise<void> {
  await git(folder, ["init", "--quiet", "--template="]);
  const fetch = () => git(folder, ["fetch", "--quiet", "--depth=1", "--no-tags", "--", remote.url, sha], { remote });
  // Retry, because a failure here could discard the agent's work.
  await pRetry(fetch, { retries: 2 });
}

/** Creates a repository whose index is that commit. No agent has touched it, so its configuration is safe. */
export async function cleanRepository(workspace: string, remote: Remote, sha: string): Promise<string> {
  const folder = await mkdtemp(join(workspace, "git-"));
  await fetchInto(folder, remote, sha);
  await git(folder, ["read-tree", "FETCH_HEAD"]);
  return folder;
}
