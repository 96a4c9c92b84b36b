import { filter, take } from "rxjs";
import { z } from "zod";
import { usersOwn } from "../../kernel/jobs/operations.ts";
import { type Caller, call, live } from "../../kernel/modules/operation.ts";
import { json, path, text } from "../../kernel/modules/shapes.ts";
import type { ActivitiesHost } from "./host.ts";
import type { Awaited } from "./subscription.ts";

const activity = z.object({ activityType: text, status: text });

export const activities = {
  start: call("POST /activities", {
    byName: "activityType",
    summary: "Start an activity of a type that the host has loaded, and get its path",
    args: { owner: path, activityType: text, input: json.optional() },
    options: { id: text.optional() },
    output: path,
    run: ({ mesh, host }: Caller<ActivitiesHost>, { owner, activityType, input, ...options }) =>
      mesh.activities.start<unknown>(owner, usersOwn(host.activityTypes, "activity", activityType), input, options),
  }),
  request: call("POST /activity/request", {
    summary: "Stop an activity, or start it again",
    args: { path, status: z.enum(["Running", "Cancelled"]) },
    run: ({ mesh }, { path, status }) => mesh.activities.request(path, status),
  }),
  get: call("GET /activity", {
    summary: "Read an activity",
    args: { path },
    output: activity,
    run: ({ mesh }, { path }) => mesh.activities.get(path),
  }),
  changes$: live("GET /activity/changes", {
    summary: "Follow an activity",
    args: { path },
    output: activity,
    run: ({ mesh }, { path }) => mesh.activities.changes$(path),
  }),
  ended: live("GET /activity/end", {
    summary: "Wait for an activity's final status",
    args: { path },
    output: activity,
    isAwaited: true,
    run: ({ mesh }, { path }) =>
      mesh.activities.changes$(path).pipe(
        filter(({ status }) => status !== "Running"),
        take(1),
      ),
  }),
  subscribe: call("POST /activities/subscriptions", {
    summary: "Start an activity that ends when a node matches, or when the time has come",
    args: { owner: path, awaited: z.looseObject({ nodes: z.array(z.looseObject({ node: path })).optional() }) },
    options: { id: text.optional() },
    output: path,
    // The facade checks the rest of what is awaited.
    run: ({ mesh }, { owner, awaited, ...options }) => mesh.activities.subscribe(owner, awaited as Awaited, options),
  }),
  subscription: call("GET /activity/subscription", {
    summary: "Read how such an activity stands",
    args: { path },
    output: z.object({ status: text, firedBy: text.optional() }),
    run: ({ mesh }, { path }) => mesh.activities.subscription(path),
  }),
};

export const webhooks = {
  deliver: call("POST /webhooks", {
    summary: "Store a request in a node's inbox, and get its path",
    args: { target: path },
    options: { headers: z.record(text, text), body: text },
    output: path,
    run: ({ mesh }, { target, ...delivery }) => mesh.webhooks.deliver(target, delivery),
  }),
};
