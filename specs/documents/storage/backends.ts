import { spawn } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import pLimit from "p-limit";
import { createStorage } from "../../../adapters/documents/storage/storage.ts";
import { parseStores } from "../../../adapters/documents/storage/store-settings.ts";
import { afterwards, scratchFolder, writeFiles } from "../../support/scratch.ts";
import { startProxy } from "./proxy.ts";

// Each backend provides a store's settings, and writes to the store directly, as the owner of the originals would.

export function secretFile(secret: string): string {
  const path = join(scratchFolder(), "secret");
  writeFileSync(path, `${secret}\n`);
  return `file:${path}`;
}

export async function folderBackend() {
  const path = scratchFolder();
  return {
    settings: { kind: "folder", path },
    put: async (container, key, content) =>
      key.endsWith("/")
        ? mkdirSync(join(path, container, key), { recursive: true })
        : writeFiles(join(path, container), { [key]: content }),
    remove: async (container, key) => rmSync(join(path, container, key)),
    destroy: async (container) => rmSync(join(path, container), { recursive: true }),
  };
}

async function startAzurite(accounts: string): Promise<number> {
  const program = createRequire(import.meta.url).resolve("azurite/dist/src/blob/main.js");
  const flags = "--blobHost 127.0.0.1 --blobPort 0 --disableTelemetry --inMemoryPersistence --skipApiVersionCheck";
  const azurite = spawn(process.execPath, [program, ...flags.split(" "), "--silent"], {
    cwd: scratchFolder(),
    env: { AZURITE_ACCOUNTS: accounts },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(azurite, "exit");
  afterwards(() => azurite.kill("SIGKILL") && exited);
  for await (const line of createInterface(azurite.stdout)) {
    const port = /listens on .*:(\d+)/.exec(line)?.[1];
    if (port) return Number(port);
  }
  throw new Error("Azurite did not start.");
}

export async function azureBackend() {
  const [account, secret] = ["heddle", randomBytes(64).toString("base64")];
  const [port, sdk] = await Promise.all([startAzurite(`${account}:${secret}`), import("@azure/storage-blob")]);
  const proxy = await startProxy(port);
  const key = new sdk.StorageSharedKeyCredential(account, secret);
  const client = new sdk.BlobServiceClient(`http://127.0.0.1:${port}/${account}`, key);
  const endpoint = `http://127.0.0.1:${proxy.port}/${account}`;
  return {
    settings: { kind: "azure", account, endpoint, credential: secretFile(secret) },
    proxy,
    secret,
    wrongSecret: randomBytes(64).toString("base64"),
    client,
    put: (container, name, content, { encoding, metadata } = {}) =>
      client
        .getContainerClient(container)
        .getBlockBlobClient(name)
        .upload(content, Buffer.byteLength(content), { metadata, blobHTTPHeaders: { blobContentEncoding: encoding } }),
    remove: (container, name) => client.getContainerClient(container).deleteBlob(name),
    destroy: (container) => client.deleteContainer(container),
  };
}

export const hasS3 = !!process.env.HEDDLE_TEST_S3_URL;

export async function s3Backend() {
  const { origin, port, username, password } = new URL(process.env.HEDDLE_TEST_S3_URL);
  const sdk = await import("@aws-sdk/client-s3");
  const proxy = await startProxy(Number(port));
  const region = "us-east-1";
  const credentials = { accessKeyId: username, secretAccessKey: password };
  const client = new sdk.S3({ endpoint: origin, region, credentials, forcePathStyle: true, defaultsMode: "standard" });
  afterwards(() => client.destroy());
  const secret = `${username}:${password}`;
  return {
    settings: { kind: "s3", region, endpoint: `http://127.0.0.1:${proxy.port}`, credential: secretFile(secret) },
    proxy,
    secret,
    wrongSecret: `${username}:${randomUUID()}`,
    put: (Bucket, Key, Body, { encoding } = {}) =>
      client.putObject({ Bucket, Key, Body: Buffer.from(Body), ContentEncoding: encoding }),
    remove: (Bucket, Key) => client.deleteObject({ Bucket, Key }),
    destroy: (Bucket) => client.deleteBucket({ Bucket }),
  };
}

export const storageWith = (settings) => createStorage(scratchFolder(), parseStores({ archive: settings }, undefined));

/** A new container of the store `archive`, with these files. */
export async function containerWith(backend, files: Record<string, string | Uint8Array> = {}) {
  const storage = storageWith(backend.settings);
  const name = `c-${randomUUID()}`;
  await storage.createContainer("archive", name);
  await pLimit(8).map(Object.entries(files), ([key, content]) => backend.put(name, key, content));
  const container = { kind: "store", store: "archive", name };
  return { storage, name, container, reader: storage.open(container) };
}

export async function all(items) {
  const gathered = [];
  for await (const item of items) gathered.push(item);
  return gathered;
}

export const pathsIn = async (reader, root = "", after = "") =>
  (await all(reader.list(root, after))).map(({ path }) => path);

export const bytesOf = async (reader, path) => Buffer.concat(await all(reader.read(path)));

export const failureOf = (promise) =>
  promise.then(
    (value) => ({ succeeded: value }),
    (error) => error,
  );
