// A test double of an EventStoreDB server. The real client talks to it over gRPC, on 127.0.0.1 only. Like a real server
// it advertises BatchAppend, but it does not implement it, because the adapter must not use it. It also lacks soft
// deletes, subscriptions to one stream and persistent subscriptions.
import { promisify } from "node:util";
import gossipService from "@eventstore/db-client/generated/gossip_grpc_pb.js";
import gossip from "@eventstore/db-client/generated/gossip_pb.js";
import featuresService from "@eventstore/db-client/generated/serverfeatures_grpc_pb.js";
import features from "@eventstore/db-client/generated/serverfeatures_pb.js";
import streamsService from "@eventstore/db-client/generated/streams_grpc_pb.js";
import streams from "@eventstore/db-client/generated/streams_pb.js";
import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { readAll, readStream, type Step, subscribeToAll } from "./eventstoredb-reads.ts";
import { type Proposed, Store } from "./eventstoredb-store.ts";
import {
  APPEND_BYTES_MAX,
  appendReply,
  expectationOf,
  type Failure,
  failures,
  proposedOf,
  streamOf,
} from "./eventstoredb-wire.ts";

type CallKind = "appends" | "reads" | "subscriptions";
type Fault = "reply lost" | "write lost" | "not leader" | "read broken" | "read stalled";

/** A read's reply may have been encoded already. */
const STREAMS_SERVICE = {
  ...streamsService.StreamsService,
  read: {
    ...streamsService.StreamsService.read,
    responseSerialize: (reply) => Buffer.from(reply.serializeBinary?.() ?? reply),
  },
};

const urlOf = (port: number) => `esdb://127.0.0.1:${port}?tls=false`;

export class EventStoreDouble {
  /** How many calls were deliberately left unanswered. */
  ignoredCallCount = 0;
  #store = new Store();
  #servers: Server[] = [];
  #port = 0;
  readonly #subscriptions = new Set<(failure: Failure) => void>();
  readonly #faultsLeft = new Map<Fault, number>();
  #whileWriteIsLost: (() => Promise<unknown>) | undefined;
  #silentOn: CallKind | "everything" | undefined;
  #deniesAccess = false;

  static async start(): Promise<EventStoreDouble> {
    const double = new EventStoreDouble();
    await double.resume();
    return double;
  }

  get url(): string {
    return urlOf(this.#port);
  }

  get subscriptionCount(): number {
    return this.#subscriptions.size;
  }

  /** The next appends are processed and stored, but their callers get a dropped connection. */
  loseReplies(count: number): void {
    this.#faultsLeft.set("reply lost", count);
  }

  /** The next appends store nothing, and their callers get a dropped connection after `meanwhile` has run. */
  loseWrites(count: number, meanwhile?: () => Promise<unknown>): void {
    this.#faultsLeft.set("write lost", count);
    this.#whileWriteIsLost = meanwhile;
  }

  /** The next calls that require the leader are redirected to this same node, as if it had been re-elected. */
  answerNotLeader(count: number): void {
    this.#faultsLeft.set("not leader", count);
  }

  /** The next reads of a stream fail or hang after their first event. */
  breakReads(count: number, how: "broken" | "stalled" = "broken"): void {
    this.#faultsLeft.set(`read ${how}`, count);
  }

  /** New calls are accepted and never answered. */
  staySilent(on: CallKind | "everything" = "everything"): void {
    this.#silentOn = on;
  }

  denyAccess(): void {
    this.#deniesAccess = true;
  }

  /** Ends every subscription. ABORTED is how 23.10 drops a slow consumer, and OK ends one without an error. */
  dropSubscriptions(code: status = status.UNAVAILABLE): void {
    for (const drop of this.#subscriptions) drop({ code, details: "Subscription dropped" });
  }

  /** Turns off all the faults above. */
  heal(): void {
    this.#faultsLeft.clear();
    this.#silentOn = undefined;
    this.#deniesAccess = false;
  }

  /** Starts a follower node that has no events and redirects calls that require the leader. Returns its URL. */
  async addFollower(): Promise<string> {
    return urlOf(await this.#listen(0, new Store()));
  }

  /** Cuts every connection and stops listening. The data stays. */
  stop(): void {
    for (const server of this.#servers.splice(0)) server.forceShutdown();
  }

  /** Listens again, on the same port. */
  async resume({ wiped = false } = {}): Promise<void> {
    if (wiped) this.#store = new Store();
    this.#store.restart();
    this.#port = await this.#listen(this.#port, this.#store);
  }

  async restart(): Promise<void> {
    this.stop();
    await this.resume();
  }

  async #listen(port: number, store: Store): Promise<number> {
    // A real server accepts about 100 concurrent calls on a connection.
    const server = new Server({ "grpc.max_concurrent_streams": 100, "grpc.max_receive_message_length": 2 ** 24 });
    server.addService(STREAMS_SERVICE, {
      append: (call, reply) => this.#append(store, call, reply),
      read: (call) => this.#read(store, call),
      tombstone: (call, reply) => {
        store.tombstone(streamOf(call.request.getOptions()));
        reply(null, new streams.TombstoneResp());
      },
    });
    server.addService(featuresService.ServerFeaturesService, {
      getSupportedMethods: (_, reply) => {
        const method = new features.SupportedMethod().setServiceName("event_store.client.streams.streams");
        reply(null, new features.SupportedMethods().setMethodsList([method.setMethodName("batchappend")]));
      },
    });
    server.addService(gossipService.GossipService, {
      read: (_, reply) => {
        const leader = new gossip.MemberInfo().setIsAlive(true).setState(gossip.MemberInfo.VNodeState.LEADER);
        leader.setHttpEndPoint(new gossip.EndPoint().setAddress("127.0.0.1").setPort(this.#port));
        reply(null, new gossip.ClusterInfo().setMembersList([leader]));
      },
    });
    this.#servers.push(server);
    return promisify(server.bindAsync).call(server, `127.0.0.1:${port}`, ServerCredentials.createInsecure());
  }

  #consumeFault(fault: Fault): boolean {
    const left = this.#faultsLeft.get(fault) ?? 0;
    if (left > 0) this.#faultsLeft.set(fault, left - 1);
    return left > 0;
  }

  #ignores(kind: CallKind): boolean {
    const isIgnored = this.#silentOn === kind || this.#silentOn === "everything";
    if (isIgnored) this.ignoredCallCount++;
    return isIgnored;
  }

  #refusal(store: Store, call): Failure | undefined {
    if (this.#deniesAccess) return failures.accessDenied();
    if (call.metadata.get("requires-leader")[0] !== "true") return undefined;
    return store !== this.#store || this.#consumeFault("not leader") ? failures.notLeader(this.#port) : undefined;
  }

  #append(store: Store, call, reply): void {
    if (this.#ignores("appends")) return;
    let options;
    const events: Proposed[] = [];
    call.on("data", (request) => {
      if (request.hasOptions()) options = request.getOptions();
      else events.push(proposedOf(request.getProposedMessage()));
    });
    call.on("end", async () => {
      if (call.cancelled || !options) return;
      const refusal = this.#refusal(store, call);
      if (refusal) return reply(refusal);
      const bytes = events.reduce(
        (sum, { type, data, metadata }) => sum + data.length + metadata.length + 2 * type.length,
        0,
      );
      if (bytes > APPEND_BYTES_MAX) return reply(failures.tooLarge());
      if (this.#consumeFault("write lost")) {
        await this.#whileWriteIsLost?.();
        return reply(failures.unavailable);
      }
      const [stream, expected] = [streamOf(options), expectationOf(options)];
      // A follower forwards writes.
      const verdict = this.#store.append(stream, expected, events);
      if (this.#consumeFault("reply lost")) return reply(failures.unavailable);
      return verdict === "tombstoned"
        ? reply(failures.tombstoned(stream))
        : reply(null, appendReply(verdict, expected));
    });
  }

  #read(store: Store, call): void {
    const options = call.request.getOptions();
    const isSubscription = options.hasSubscription();
    if (this.#ignores(isSubscription ? "subscriptions" : "reads")) return;
    const steps = this.#stepsOf(store, call, options);
    let state: "waiting" | "blocked" | "ended" = "waiting";
    const release = () => {
      state = "ended";
      store.listeners.delete(pump);
      this.#subscriptions.delete(end);
    };
    const end = (failure?: Failure) => {
      release();
      if (failure && failure.code !== status.OK) call.emit("error", failure);
      else call.end();
    };
    const pump = () => {
      while (state === "waiting") {
        const { value: step, done } = steps.next();
        if (step === "wait") return;
        if (done || "fail" in step) end(step?.fail);
        else if (!call.write(step.send)) state = "blocked";
      }
    };
    call.on("cancelled", release).on("drain", () => {
      if (state === "blocked") state = "waiting";
      pump();
    });
    if (isSubscription) {
      store.listeners.add(pump);
      this.#subscriptions.add(end);
    }
    pump();
  }

  *#stepsOf(store: Store, call, options): Generator<Step> {
    const refusal = this.#refusal(store, call);
    if (refusal) yield { fail: refusal };
    else if (options.hasAll()) yield* (options.hasSubscription() ? subscribeToAll : readAll)(store, options);
    else if (options.hasSubscription()) yield { fail: { code: status.UNIMPLEMENTED, details: "Not in the double" } };
    else {
      for (const step of readStream(store, options)) {
        yield step;
        if (this.#consumeFault("read broken")) yield { fail: failures.unavailable };
        if (this.#consumeFault("read stalled")) for (;;) yield "wait";
      }
    }
  }
}
