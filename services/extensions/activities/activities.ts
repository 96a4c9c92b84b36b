import { randomUUID } from "node:crypto";
import type { Observable } from "rxjs";
import { z } from "zod";
import {
  type Activity,
  activity,
  activityPath,
  type RequestedStatus,
} from "../../../domain/extensions/activity/activity.ts";
import {
  asJson,
  awaited,
  type Caller,
  call,
  HeddleError,
  json,
  type Kernel,
  live,
  parseArgument,
  parsePath,
  parseSegment,
  path,
  requireOwnerNotDeleted,
  requireRunner,
  StateReader,
  text,
  usersOwn,
} from "../../kernel/public.ts";
import type { ActivityType } from "./definition.ts";
import {
  type Awaited,
  awaitedSchema,
  SUBSCRIPTION,
  type Subscription,
  subscriptionActivity,
  subscriptionOf,
} from "./subscription.ts";

type ActivitiesHost = Kernel & Readonly<{ activityTypes: ReadonlyMap<string, ActivityType> }>;

/** `id` is an idempotency key: starting with an existing id returns that activity. Default: a random id. */
type StartOptions = Readonly<{ id?: string | undefined }>;

const output = z.object({ activityType: text, status: text });

const readerFor = (caller: Caller) => new StateReader(caller, activity);

async function start(
  caller: Caller,
  owner: string,
  { name, input: schema }: ActivityType,
  input: unknown,
  { id = randomUUID() }: StartOptions = {},
): Promise<string> {
  const { host, origin } = caller;
  const path = readerFor(caller).parsePath(activityPath(owner, parseSegment(id, "activity's id")));
  parseArgument(schema, input, `The input of ${name}`);
  requireRunner(host, name, `the activity ${name}. Pass it to openMesh in "activityTypes"`);
  await host.access.require(origin, "Create", path);
  await requireOwnerNotDeleted(host, path);
  const command = { type: "Start", activityType: name, input: asJson(input, "An activity's input") } as const;
  await host.streams.execute(activity, path, command, origin, "likelyNew");
  return path;
}

/** `mesh.activities`. */
export const activities = {
  /** Starts an activity under the node `owner`, and returns the activity's path. */
  start: call("POST /activities", {
    summary: "Start an activity of a type that the host has loaded, and return its path",
    args: { owner: path, activityType: text, input: json.optional() },
    options: { id: text.optional() },
    output: path,
    access: "checked inside",
    byName: "activityType",
    method:
      (caller: Caller<ActivitiesHost>) =>
      <Input>(owner: string, definition: ActivityType<Input>, input: Input, options?: StartOptions): Promise<string> =>
        start(caller, owner, definition, input, options),
    run: (caller: Caller<ActivitiesHost>, { owner, activityType, input, ...options }) =>
      start(caller, owner, usersOwn(caller.host.activityTypes, "activity", activityType), input, options),
  }),

  /** `Cancelled` stops an activity, and `Running` restarts one that has ended. Repeating a request has no effect. */
  request: call("POST /activity/request", {
    summary: "Stop an activity, or start it again",
    args: { path, status: z.enum(["Running", "Cancelled"]) },
    access: ({ path }) => ["Update", path],
    method:
      (caller) =>
      async (path: string, status: RequestedStatus): Promise<void> => {
        const at = readerFor(caller).parsePath(path);
        await caller.host.streams.execute(activity, at, { type: "Request", status }, caller.origin);
      },
  }),

  /** Returns an activity's status, latest log messages and result. */
  get: call("GET /activity", {
    summary: "Read an activity",
    args: { path },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (path: string): Promise<Activity> =>
        readerFor(caller).get(path),
  }),

  /** Emits an activity now, and again after each change. */
  changes$: live("GET /activity/changes", {
    summary: "Follow an activity",
    args: { path },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (path: string): Observable<Activity> =>
        readerFor(caller).changes$(path),
  }),

  /** Waits for an activity to end, and returns it. */
  ended: awaited("GET /activity/end", {
    summary: "Wait for an activity's final status",
    args: { path },
    output,
    access: "checked inside",
    method:
      (caller) =>
      (path: string): Observable<Activity> =>
        readerFor(caller).first$(path, ({ status }) => status !== "Running"),
  }),

  /** Starts an activity that ends when one of the nodes matches, or when the time has come. */
  subscribe: call("POST /activities/subscriptions", {
    summary: "Start a subscription: an activity that ends when a node matches a condition, or at a given time",
    args: { owner: path, awaited: awaitedSchema },
    options: { id: text.optional() },
    output: path,
    access: "checked inside",
    method:
      (caller) =>
      async (owner: string, awaited: Awaited, options?: StartOptions): Promise<string> => {
        const { host, origin } = caller;
        for (const { node } of awaited.nodes ?? []) await host.access.require(origin, "Read", parsePath(node));
        return start(caller, owner, subscriptionActivity(host), awaited, options);
      },
  }),

  /** Returns a subscription's status, and what made it fire. */
  subscription: call("GET /activity/subscription", {
    summary: "Read the status of a subscription",
    args: { path },
    output: z.object({ status: text, firedBy: text.optional() }),
    access: "checked inside",
    method:
      (caller) =>
      async (path: string): Promise<Subscription> => {
        const found = await readerFor(caller).get(path);
        if (found.activityType === SUBSCRIPTION) return subscriptionOf(found);
        throw new HeddleError(
          "InvalidNodeType",
          `${path} is an activity of type ${found.activityType}, not a subscription.`,
        );
      },
  }),
};
