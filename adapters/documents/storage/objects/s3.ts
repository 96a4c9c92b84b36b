import { Readable } from "node:stream";
import {
  CreateBucketCommand,
  GetObjectCommand,
  ListBucketsCommand,
  ListObjectsV2Command,
  S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import { HeddleError } from "../../../../domain/kernel/errors.ts";
import type { S3Settings } from "../store-settings.ts";
import type { ObjectService } from "./service.ts";

// The SDK is pinned to a release for Node 20, so its warning about later releases does not concern Heddle's users.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

function clientFor({ region, endpoint }: S3Settings, secret: string): S3Client {
  const [, accessKeyId, secretAccessKey, sessionToken] = /^([!-9;-~]+):([^\s:]+)(?::([!-~]+))?$/.exec(secret) ?? [];
  if (!accessKeyId || !secretAccessKey)
    throw new HeddleError("InvalidArgument", "It should hold KEY_ID:SECRET_KEY, or KEY_ID:SECRET_KEY:SESSION_TOKEN.");
  return new S3Client({
    region,
    ...(endpoint ? { endpoint, forcePathStyle: true } : { followRegionRedirects: true }),
    credentials: { accessKeyId, secretAccessKey, ...(sessionToken && { sessionToken }) },
    // If unset, these come from the environment, which could name another address or cause a request to the metadata
    // service.
    defaultsMode: "standard",
    ignoreConfiguredEndpointUrls: true,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    maxAttempts: 1,
    // An object's checksum does not match a resumed download.
    responseChecksumValidation: "WHEN_REQUIRED",
  });
}

export function connectS3(settings: S3Settings, secret: string): ObjectService {
  const client = clientFor(settings, secret);
  return {
    async containers(ContinuationToken, abortSignal) {
      const page = await client.send(new ListBucketsCommand({ ContinuationToken, MaxBuckets: 1000 }), { abortSignal });
      return {
        names: (page.Buckets ?? []).flatMap(({ Name }) => Name ?? []),
        next: page.ContinuationToken || undefined,
      };
    },

    create: (Bucket, abortSignal) => client.send(new CreateBucketCommand({ Bucket }), { abortSignal }),

    async list(Bucket, { prefix, from, isShallow, limit, token }, abortSignal) {
      const command = new ListObjectsV2Command({
        Bucket,
        Prefix: prefix,
        StartAfter: token ? undefined : from,
        ContinuationToken: token,
        Delimiter: isShallow ? "/" : undefined,
        MaxKeys: limit,
        // XML cannot carry every character that a key can have.
        EncodingType: "url",
      });
      const page = await client.send(command, { abortSignal });
      // A web page with status 200, as a proxy may send, would otherwise pass for an empty bucket.
      if (page.IsTruncated === undefined || (page.IsTruncated && !page.NextContinuationToken))
        throw new Error("The response is not a listing.");
      const decoded = (key = "") => (page.EncodingType ? decodeURIComponent(key.replaceAll("+", " ")) : key);
      return {
        objects: (page.Contents ?? []).map(({ Key, Size = 0, ETag, LastModified }) => {
          const key = decoded(Key);
          const isFolderMarker = Size === 0 && key.endsWith("_$folder$");
          return { key, bytes: Size, etag: ETag ?? `${LastModified?.getTime()}`, isFolderMarker };
        }),
        folders: (page.CommonPrefixes ?? []).map(({ Prefix }) => decoded(Prefix)),
        next: page.IsTruncated ? page.NextContinuationToken : undefined,
      };
    },

    async download(Bucket, Key, resumption, abortSignal) {
      const rest = resumption && { Range: `bytes=${resumption.offset}-`, IfMatch: resumption.etag };
      const answer = await client.send(new GetObjectCommand({ Bucket, Key, ...rest }), { abortSignal });
      const { Body: body, ContentLength: bytes, ETag: etag } = answer;
      if (!(body instanceof Readable) || bytes === undefined || !etag)
        throw new Error("The response is not a download.");
      return { body, bytes, etag };
    },

    explain: (error) =>
      error instanceof S3ServiceException
        ? { status: error.$metadata.httpStatusCode, code: error.name }
        : { status: undefined, code: Object(error).code },
  };
}
