import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { type FileHandle, open, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import pRetry, { AbortError } from "p-retry";
import { type Dispatcher, EnvHttpProxyAgent, fetch } from "undici";
import { type PinnedFile, sizeInBytes } from "./catalogue.ts";

type Download = Readonly<{
  url: string;
  file: PinnedFile;
  path: string;
  signal: AbortSignal;
  onProgress: (receivedBytes: number) => void;
}>;

/** Downloads the pinned ranges of a file to `path`, resuming any earlier attempt. */
export async function download(job: Download): Promise<void> {
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: 120_000, bodyTimeout: 60_000 });
  const target = await open(job.path, "a");
  try {
    while ((await target.stat()).size < sizeInBytes(job.file)) {
      await pRetry(() => appendMore(job, target, dispatcher), { retries: 2, minTimeout: 500, signal: job.signal });
    }
  } finally {
    await Promise.all([target.close(), dispatcher.destroy()]);
  }
  const hash = createHash("sha256");
  await pipeline(createReadStream(job.path, { highWaterMark: 1 << 20 }), hash, { signal: job.signal });
  if (hash.digest("hex") !== job.file.sha256) {
    await rm(job.path);
    throw new Error(`${job.file.name} does not have its pinned SHA-256, and was discarded`);
  }
}

/** Fails only if no byte arrived, so that a connection that keeps breaking never uses up the retries. */
async function appendMore(job: Download, target: FileHandle, dispatcher: Dispatcher): Promise<void> {
  const before = (await target.stat()).size;
  const [start, end] = nextRange(job.file, before);
  const headers = { range: `bytes=${start}-${end - 1}`, "accept-encoding": "identity" };
  const response = await fetch(job.url, { headers, dispatcher, signal: job.signal });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    const problem = `the server answered ${response.status}`;
    throw response.status >= 500 || response.status === 429 ? new Error(problem) : new AbortError(problem);
  }
  // Some proxies ignore the range and send the whole file.
  let position = response.status === 206 ? start : 0;
  let received = before;
  try {
    for await (const chunk of response.body) {
      const wanted = chunk.subarray(Math.max(0, start - position), end - position);
      await target.appendFile(wanted);
      received += wanted.length;
      position += chunk.length;
      job.onProgress(received);
      if (position >= end) break;
    }
  } catch (error) {
    if (received === before) throw new Error("the transfer broke off", { cause: error });
  }
  if (received === before) throw new Error("the server sent less than the pinned file has");
}

function nextRange(file: PinnedFile, receivedBytes: number): readonly [start: number, end: number] {
  let rest = receivedBytes;
  for (const [start, end] of file.byteRanges) {
    if (rest < end - start) return [start + rest, end];
    rest -= end - start;
  }
  throw new Error(`${file.name} is already complete`);
}
