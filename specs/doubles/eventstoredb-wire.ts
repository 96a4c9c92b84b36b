// The double's messages and error trailers, in the client's own generated types.
import shared from "@eventstore/db-client/generated/shared_pb.js";
import streams from "@eventstore/db-client/generated/streams_pb.js";
import { Metadata, status } from "@grpc/grpc-js";
import type { Expectation, Proposed, Stored, Verdict } from "./eventstoredb-store.ts";

const { Empty, StreamIdentifier, UUID } = shared;
const { AppendResp, ReadResp } = streams;

export const APPEND_BYTES_MAX = 1024 * 1024;

export type Failure = Readonly<{ code: status; details: string; metadata?: Metadata }>;

function exception(code: status, name: string, trailers: Record<string, string | number> = {}): Failure {
  const metadata = new Metadata();
  for (const [key, value] of Object.entries({ exception: name, ...trailers })) metadata.set(key, String(value));
  return { code, details: name, metadata };
}

export const failures = {
  unavailable: { code: status.UNAVAILABLE, details: "Connection dropped" },
  badPosition: { code: status.INVALID_ARGUMENT, details: "Invalid position" },
  accessDenied: () => exception(status.PERMISSION_DENIED, "access-denied"),
  tombstoned: (stream: string) => exception(status.FAILED_PRECONDITION, "stream-deleted", { "stream-name": stream }),
  tooLarge: () =>
    exception(status.INVALID_ARGUMENT, "maximum-append-size-exceeded", { "maximum-append-size": APPEND_BYTES_MAX }),
  notLeader: (port: number) =>
    exception(status.NOT_FOUND, "not-leader", { "leader-endpoint-host": "127.0.0.1", "leader-endpoint-port": port }),
};

export const streamOf = (options): string => Buffer.from(options.getStreamIdentifier().getStreamName_asU8()).toString();

const identifierOf = (stream: string) => new StreamIdentifier().setStreamName(new TextEncoder().encode(stream));

export function expectationOf(options): Expectation {
  if (options.hasAny()) return "any";
  if (options.hasStreamExists()) return "stream-exists";
  return options.hasNoStream() ? -1 : Number(options.getRevision());
}

export const proposedOf = (message): Proposed => ({
  id: message.getId().getString(),
  type: message.getMetadataMap().get("type"),
  contentType: message.getMetadataMap().get("content-type"),
  data: message.getData_asU8(),
  metadata: message.getCustomMetadata_asU8(),
});

const at = (message, position: number) =>
  message.setCommitPosition(String(position)).setPreparePosition(String(position));

/** A conflict is reported in the body of a reply whose status is OK. */
export function appendReply(verdict: Exclude<Verdict, "tombstoned">, expected: Expectation) {
  if ("last" in verdict) {
    const success = new AppendResp.Success();
    if (!verdict.last) success.setNoStream(new Empty()).setNoPosition(new Empty());
    else {
      success.setCurrentRevision(String(verdict.last.revision));
      success.setPosition(at(new AppendResp.Position(), verdict.last.position));
    }
    return new AppendResp().setSuccess(success);
  }
  const wrong = new AppendResp.WrongExpectedVersion();
  if (verdict.wrongRevision < 0) wrong.setCurrentNoStream(new Empty());
  else wrong.setCurrentRevision(String(verdict.wrongRevision));
  if (expected === "any") wrong.setExpectedAny(new Empty());
  else if (expected === "stream-exists") wrong.setExpectedStreamExists(new Empty());
  else if (expected < 0) wrong.setExpectedNoStream(new Empty());
  else wrong.setExpectedRevision(String(expected));
  return new AppendResp().setWrongExpectedVersion(wrong);
}

export const readReplies = {
  event({ id, type, contentType, data, metadata, stream, revision, position, createdMs }: Stored) {
    const recorded = at(new ReadResp.ReadEvent.RecordedEvent(), position)
      .setId(new UUID().setString(id))
      .setStreamIdentifier(identifierOf(stream))
      .setStreamRevision(String(revision))
      .setData(data)
      .setCustomMetadata(metadata);
    recorded.getMetadataMap().set("type", type).set("content-type", contentType).set("created", `${createdMs}0000`);
    return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(String(position)));
  },
  confirmation: (id: string) =>
    new ReadResp().setConfirmation(new ReadResp.SubscriptionConfirmation().setSubscriptionId(id)),
  checkpoint: (position: number) => new ReadResp().setCheckpoint(at(new ReadResp.Checkpoint(), position)),
  caughtUp: () => new ReadResp().setCaughtUp(new ReadResp.CaughtUp()),
  notFound: (stream: string) =>
    new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifierOf(stream))),
};
