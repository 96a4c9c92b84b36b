import { connectAzure } from "../../../adapters/documents/storage/objects/azure.ts";
import { listInOrder } from "../../../adapters/documents/storage/objects/ordered-listing.ts";
import { connectS3 } from "../../../adapters/documents/storage/objects/s3.ts";
import {
  all,
  azureBackend,
  bytesOf,
  containerWith,
  failureOf,
  folderBackend,
  hasS3,
  pathsIn,
  s3Backend,
  secretFile,
} from "./backends.ts";
import { remoteStoreContract, storeContract } from "./contract.ts";

function started(start) {
  let backend;
  beforeAll(async () => {
    backend = await start();
  });
  return () => backend;
}

function pagingContract(backend, connect) {
  test("the order holds across the service's pages", async () => {
    const keys = ["a b", "a-1/x", "a-1/y", "a.txt", "a/b.c", "a/b/c", "a/b/d", "a/z", "b/c/d", "b/e", "\uff21", "😀"];
    const { name } = await containerWith(backend(), Object.fromEntries(keys.map((key) => [key, "x"])));
    const service = connect(backend().settings, backend().secret);
    for (const limit of [1, 2, 5]) {
      const page = (query) => service.list(name, { limit, ...query }, new AbortController().signal);
      for (const from of [0, 4]) {
        const objects = await all(listInOrder(page, "", keys[from - 1] ?? ""));
        expect(objects.map(({ key }) => key).filter((key) => !key.endsWith("/"))).toEqual(keys.slice(from));
      }
    }
  });
}

describe("a folder store", () => storeContract(started(folderBackend)));

describe("Azure Blob, on Azurite", () => {
  const backend = started(azureBackend);
  storeContract(backend);
  remoteStoreContract(backend);
  pagingContract(backend, connectAzure);

  test("a key with an empty part is reported, and a folder's marker is left out", async () => {
    const { reader, name } = await containerWith(backend(), { "a//b": "x", "a/b": "x" });
    await backend().put(name, "a", "", { metadata: { hdi_isfolder: "true" } });
    expect(await all(reader.list("", ""))).toEqual([
      { path: "a//b", problem: expect.stringContaining("Rename it") },
      { path: "a/b", bytes: 1, stamp: expect.any(String) },
    ]);
  });

  test("an archived file says so", async () => {
    const { reader, name } = await containerWith(backend(), { old: "x" });
    await backend().client.getContainerClient(name).getBlobClient("old").setAccessTier("Archive");
    expect(await failureOf(bytesOf(reader, "old"))).toMatchObject({
      code: "AccessDenied",
      message: expect.stringContaining("archive tier"),
    });
  });

  test("a SAS token or a connection string is accepted, and neither can change the address", async () => {
    const { storage, container, name } = await containerWith(backend(), { file: "x" });
    const sasUntil = async (expiresOn) =>
      new URL(await backend().client.getContainerClient(name).generateSasUrl({ permissions: "rl", expiresOn })).search;
    const sas = await sasUntil(new Date(Date.now() + 3_600_000));
    const connection = `AccountName=heddle;AccountKey=${backend().secret};BlobEndpoint=${backend().settings.endpoint}/other`;
    for (const secret of [sas, sas.slice(1), connection]) {
      const reader = storage.open({ ...container, credential: secretFile(secret) });
      expect([await pathsIn(reader), `${await bytesOf(reader, "file")}`]).toEqual([["file"], "x"]);
    }
    const expired = await failureOf(
      storage.check({ ...container, credential: secretFile(await sasUntil(new Date(1e12))) }),
    );
    expect(expired).toMatchObject({ code: "AccessDenied", message: expect.not.stringContaining("sig=") });
  });
});

(hasS3 ? describe : describe.skip)("S3, on SeaweedFS", () => {
  const backend = started(s3Backend);
  storeContract(backend);
  remoteStoreContract(backend);
  pagingContract(backend, connectS3);

  test("keys that SeaweedFS cannot hold, but Amazon S3 can, are reported and never asked for", async () => {
    const { reader } = await containerWith(backend());
    const keys = ["../up", "/leading", "a/./b", "a//b"];
    const contents = keys.map((key) => `<Contents><Key>${key}</Key><Size>1</Size><ETag>"1"</ETag></Contents>`);
    const body = `<ListBucketResult><IsTruncated>false</IsTruncated>${contents.join("")}</ListBucketResult>`;
    backend().proxy.plan({ status: 200, body });
    expect(await all(reader.list("", ""))).toEqual(keys.map((path) => ({ path, problem: expect.any(String) })));
    for (const key of keys) expect((await failureOf(bytesOf(reader, key))).code).toBe("AccessDenied");
    expect(backend().proxy.requests).toHaveLength(1);
  });
});
