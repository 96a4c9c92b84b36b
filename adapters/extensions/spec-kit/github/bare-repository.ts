import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { devNull } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

const ENVIRONMENT = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** The real git repository behind the double. */
export class BareRepository {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
    this.git(["init", "--quiet", "--bare", "--initial-branch=main"]);
  }

  git(args: readonly string[], input = ""): string {
    return execFileSync("git", args, { cwd: this.#folder, env: ENVIRONMENT, input, encoding: "utf8" }).trim();
  }

  heads(): Map<string, string> {
    const lines = this.git(["for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"]).split("\n");
    return new Map(lines.filter(Boolean).map((line) => line.split(" ") as [string, string]));
  }

  commit(branch: string, parent: string | undefined, files: Readonly<Record<string, string>>): void {
    const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const commands = [
      `commit refs/heads/${branch}\ncommitter Double <double@localhost> 0 +0000\n${data(`Change ${branch}`)}`,
      parent ? `from ${parent}\n` : "",
      ...Object.entries(files).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`),
    ];
    this.git(["fast-import", "--quiet"], commands.join(""));
  }

  /** Checks out a commit and runs one of its scripts with Node. */
  run(sha: string, script: string): Readonly<{ hasPassed: boolean; log: string }> {
    const cwd = mkdtempSync(join(this.#folder, "checkout-"));
    this.git([`--work-tree=${cwd}`, "restore", `--source=${sha}`, "--", ":/"]);
    const { status, stdout, stderr } = spawnSync(process.execPath, [script], { cwd, env: {}, encoding: "utf8" });
    return { hasPassed: status === 0, log: stdout + stderr };
  }

  /** Git's smart HTTP protocol, answered by git itself. */
  async serve(request: IncomingMessage, path: string): Promise<Readonly<{ type: string; body: Buffer }>> {
    const { method, url = "", headers } = request;
    const env = {
      ...ENVIRONMENT,
      GIT_PROJECT_ROOT: this.#folder,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "x-access-token",
      PATH_INFO: `/${path}`,
      REQUEST_METHOD: method,
      QUERY_STRING: url.split("?")[1],
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
      GIT_PROTOCOL: headers["git-protocol"]?.toString(),
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin.on("error", () => {}));
    const answer = await buffer(backend.stdout);
    const end = answer.indexOf("\r\n\r\n");
    const type = /^Content-Type: (.*)$/im.exec(answer.subarray(0, end).toString())?.[1] ?? "text/plain";
    return { type, body: answer.subarray(end + 4) };
  }
}
