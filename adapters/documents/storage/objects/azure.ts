import { Readable } from "node:stream";
import {
  type BlobHierarchyListSegment,
  type BlobItem,
  BlobServiceClient,
  RestError,
  StorageSharedKeyCredential,
} from "@azure/storage-blob";
import { HeddleError } from "../../../../domain/kernel/errors.ts";
import type { AzureSettings } from "../store-settings.ts";
import type { ObjectService, StoredObject } from "./service.ts";

/** Only the secret of a connection string is used. The store's settings decide where requests go. */
function clientFor({ account, endpoint = `https://${account}.blob.core.windows.net` }: AzureSettings, given: string) {
  const options = { retryOptions: { maxTries: 1 } };
  const secret = /(?:^|;)(?:AccountKey|SharedAccessSignature)=([^;]+)/.exec(given)?.[1] ?? given;
  if (/^[A-Za-z0-9+/]+={0,2}$/.test(secret))
    return new BlobServiceClient(endpoint, new StorageSharedKeyCredential(account, secret), options);
  const token = secret.slice(secret.indexOf("?") + 1);
  if (new URLSearchParams(token).has("sig")) return new BlobServiceClient(`${endpoint}?${token}`, undefined, options);
  throw new HeddleError("InvalidArgument", "It should hold an account key, a SAS token or a connection string.");
}

const toObject = ({ name, properties, metadata }: BlobItem): StoredObject => ({
  key: name,
  bytes: properties.contentLength ?? 0,
  etag: properties.etag,
  isFolderMarker: metadata?.hdi_isfolder === "true",
});

export function connectAzure(settings: AzureSettings, secret: string): ObjectService {
  const client = clientFor(settings, secret);
  return {
    async containers(token, abortSignal) {
      const pages = client.listContainers({ abortSignal }).byPage(token ? { continuationToken: token } : {});
      for await (const { containerItems = [], continuationToken } of pages)
        return { names: containerItems.map(({ name }) => name), next: continuationToken || undefined };
      return { names: [], next: undefined };
    },

    create: (container, abortSignal) => client.getContainerClient(container).create({ abortSignal }),

    async list(container, { prefix, from, isShallow, limit, token }, abortSignal) {
      const blobs = client.getContainerClient(container);
      const options = {
        abortSignal,
        includeMetadata: true,
        ...(prefix && { prefix }),
        ...(from && !token && { startFrom: from }),
      };
      const paging = { ...(token && { continuationToken: token }), ...(limit && { maxPageSize: limit }) };
      const listing = isShallow ? blobs.listBlobsByHierarchy("/", options) : blobs.listBlobsFlat(options);
      for await (const { segment, continuationToken } of listing.byPage(paging)) {
        const { blobItems, blobPrefixes = [] }: BlobHierarchyListSegment = segment;
        return {
          objects: blobItems.map(toObject),
          folders: blobPrefixes.map(({ name }) => name),
          next: continuationToken || undefined,
        };
      }
      throw new Error("The listing has no page.");
    },

    async download(container, key, resumption, abortSignal) {
      const blob = client.getContainerClient(container).getBlobClient(key);
      const conditions = resumption ? { ifMatch: resumption.etag } : {};
      const answer = await blob.download(resumption?.offset, undefined, {
        abortSignal,
        conditions,
        maxRetryRequests: 0,
      });
      const { readableStreamBody: body, contentLength: bytes, etag } = answer;
      if (!(body instanceof Readable) || bytes === undefined || !etag)
        throw new Error("The response is not a download.");
      return { body, bytes, etag };
    },

    explain: (error) =>
      error instanceof RestError
        ? { status: error.statusCode, code: error.code }
        : { status: undefined, code: Object(error).code },
  };
}
