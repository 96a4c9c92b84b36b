import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { copyFile, mkdtemp, readdir, readFile, rm, utimes } from "node:fs/promises";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { builtFiles, modelId } from "../../../adapters/documents/models/catalogue.ts";
import { ensureModel } from "../../../adapters/documents/models/model-cache.ts";
import { packageFile } from "../../../adapters/kernel/package-files.ts";

const content = randomBytes(100_000);
const wanted = Buffer.concat([content.subarray(0, 30_000), content.subarray(60_000, 90_000)]);
const pinned = (name, byteRanges, bytes) => ({
  name,
  byteRanges,
  sha256: createHash("sha256").update(bytes).digest("hex"),
});
const model = {
  repository: "maker/tiny",
  revision: "0123456789abcdef",
  layers: 1,
  attentionHeads: 1,
  tokenizer: pinned("tokenizer.json", [[0, 100]], content.subarray(0, 100)),
  weights: pinned(
    "model.safetensors",
    [
      [0, 30_000],
      [60_000, 90_000],
    ],
    wanted,
  ),
};
const totalBytes = 60_100;

let folder;
let servers;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "heddle-models-"));
  servers = [];
});
afterEach(async () => {
  for (const server of servers) server.close().closeAllConnections();
  await rm(folder, { recursive: true, force: true });
});

async function listen(server) {
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** A hub that answers range requests, and lets a test spoil the answers. */
async function startHub(answer = (response, body, _start) => response.writeHead(206).end(body)) {
  const requests: string[] = [];
  const endpoint = await listen(
    createServer((request, response) => {
      requests.push(`${request.url} ${request.headers.range}`);
      const [start, last] = request.headers.range.match(/\d+/g).map(Number);
      answer(response, content.subarray(start, last + 1), start);
    }),
  );
  return { endpoint, requests };
}

const fetchFrom = (endpoint, onProgress = (_) => {}) =>
  ensureModel(model, {
    folder,
    endpoint,
    onProgress,
    signal: new AbortController().signal,
    build: async ({ downloads, target }) => {
      for (const file of Object.values(builtFiles))
        await copyFile(join(downloads, model.weights.name), join(target, file));
    },
  });
const weightsIn = (built) => readFile(join(built, builtFiles.graph));

test("only the pinned ranges of the pinned revision are fetched, once, with progress", async () => {
  const hub = await startHub();
  const progress = [];
  expect(await weightsIn(await fetchFrom(hub.endpoint, (each) => progress.push(each)))).toEqual(wanted);
  await fetchFrom(hub.endpoint);

  expect(hub.requests).toEqual([
    "/maker/tiny/resolve/0123456789abcdef/tokenizer.json bytes=0-99",
    "/maker/tiny/resolve/0123456789abcdef/model.safetensors bytes=0-29999",
    "/maker/tiny/resolve/0123456789abcdef/model.safetensors bytes=60000-89999",
  ]);
  expect(progress.at(-1)).toEqual({ model: "maker/tiny", receivedBytes: totalBytes, totalBytes });
  expect(await readdir(folder)).toHaveLength(1);
});

test("a connection that keeps breaking still downloads the whole file", async () => {
  const hub = await startHub((response, body) => {
    response.writeHead(206, { "content-length": body.length, connection: "close" }).end(body.subarray(0, 7_000));
  });
  expect(await weightsIn(await fetchFrom(hub.endpoint))).toEqual(wanted);
});

test("a server that ignores ranges gives the same file", async () => {
  const hub = await startHub((response) => response.end(content));
  expect(await weightsIn(await fetchFrom(hub.endpoint))).toEqual(wanted);
});

test("bytes that are not the pinned ones are refused, and do not spoil the next attempt", async () => {
  const wrong = await startHub((response, body) => response.writeHead(206).end(Buffer.alloc(body.length)));
  await expect(fetchFrom(wrong.endpoint)).rejects.toMatchObject({
    code: "Unavailable",
    message: expect.stringContaining("pinned SHA-256"),
  });
  expect(await weightsIn(await fetchFrom((await startHub()).endpoint))).toEqual(wanted);
});

test("a refusal says what to do", async () => {
  const hub = await startHub((response) => response.writeHead(403).end());
  await expect(fetchFrom(hub.endpoint)).rejects.toThrow(/answered 403.*HTTPS_PROXY.*HF_ENDPOINT.*HEDDLE_MODELS/);
});

test("two callers at once share one download", async () => {
  const hub = await startHub();
  const [first, second] = await Promise.all([fetchFrom(hub.endpoint), fetchFrom(hub.endpoint)]);
  expect(first).toBe(second);
  expect(hub.requests).toHaveLength(3);
});

const fetchInProcess = (endpoint, env = {}) => {
  const script = `
    import { ensureModel } from ${JSON.stringify(pathToFileURL(packageFile("dist", "adapters", "documents/models/model-cache.js")))};
    await ensureModel(${JSON.stringify(model)}, {
      ...${JSON.stringify({ folder, endpoint })}, signal: new AbortController().signal, build: async () => {},
      onProgress: ({ receivedBytes }) => receivedBytes === 10100 && process.kill(process.pid, "SIGKILL"),
    });`;
  return once(spawn(process.execPath, ["--input-type=module", "-e", script], { env, stdio: "inherit" }), "exit");
};

test("a download goes on from where a killed process left it", async () => {
  const stalling = await startHub((response, body) =>
    body.length > 100 ? response.writeHead(206).write(body.subarray(0, 10_000)) : response.writeHead(206).end(body),
  );
  expect(await fetchInProcess(stalling.endpoint)).toEqual([null, "SIGKILL"]);
  const aMinuteAgo = new Date(Date.now() - 60_000);
  await utimes(join(folder, `${modelId(model)}.lock`), aMinuteAgo, aMinuteAgo);

  const hub = await startHub();
  expect(await weightsIn(await fetchFrom(hub.endpoint))).toEqual(wanted);
  expect(hub.requests.map((request) => request.split("=")[1])).toEqual(["10000-29999", "60000-89999"]);
});

test("downloads go through the proxy that the environment names", async () => {
  const hub = await startHub((response) => response.end(content));
  const { host, port } = new URL(hub.endpoint);
  const tunnels = new Set();
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.add(request.url);
    const upstream = connect(Number(port), "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    socket
      .on("error", () => upstream.destroy())
      .pipe(upstream.on("error", () => socket.destroy()))
      .pipe(socket);
  });
  expect(await fetchInProcess(hub.endpoint, { HTTP_PROXY: await listen(proxy) })).toEqual([0, null]);
  expect([...tunnels]).toEqual([host]);
});
