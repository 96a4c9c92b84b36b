import {
  builtIn,
  creatorOf,
  type Decision,
  deletable,
  emit,
  type Failure,
  type Json,
  notFound,
  nothing,
  onTransition,
  type Reaction,
  type RunCommand,
  refuse,
} from "../../kernel/public.ts";

/** From best to worst. */
const OUTCOMES = ["Succeeded", "Warning", "Failed"] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type ActivityStatus = "Running" | "Cancelled" | Outcome;
export type RequestedStatus = "Running" | "Cancelled";

const IMPLIED = { info: "Succeeded", warning: "Warning", error: "Failed" } as const;
export type Level = keyof typeof IMPLIED;
export type LogMessage = Readonly<{ level: Level; text: string; atMs: number }>;

/** The state keeps only the latest messages. The node's history has all of them. */
const MESSAGES_KEPT = 200;

type Listed = Readonly<{
  activityType: string;
  status: ActivityStatus;
  requestedStatus?: "Cancelled" | undefined;
  /** Increases with each start. It begins at 1, unless an earlier activity at this path was deleted. */
  run: number;
}>;

/** The stored state of a tracked activity, including its status. */
export type Activity = Listed &
  Readonly<{
    input: Json | undefined;
    /** The latest log messages of this run. */
    messages: readonly LogMessage[];
    /** The worst outcome that this run's log messages imply. */
    logged: Outcome;
    result?: Json | undefined;
    failure?: Failure | undefined;
  }>;

type End = Readonly<{ status: "Cancelled" | Outcome; result?: Json | undefined; failure?: Failure | undefined }>;

export type ActivityCommand =
  | { type: "Start"; activityType: string; input: Json | undefined }
  | { type: "Request"; status: RequestedStatus }
  | { type: "Log"; run: number; level: Level; text: string }
  | { type: "End"; run: number; end: End };

export type ActivityEvent =
  | { type: "ActivityStarted"; activityType: string; run: number; input: Json | undefined }
  | { type: "ActivityCancelRequested"; activityType: string; run: number }
  | { type: "ActivityLogged"; message: LogMessage }
  | ({ type: "ActivityEnded" } & End);

export const activityPath = (owner: string, id: string): string => `${owner}/_Activity/${id}`;

const worse = (a: Outcome, b: Outcome): Outcome => (OUTCOMES.indexOf(a) < OUTCOMES.indexOf(b) ? b : a);

function evolveListed(listed: Listed | null, event: ActivityEvent): Listed | null {
  if (event.type === "ActivityStarted") return { activityType: event.activityType, status: "Running", run: event.run };
  if (!listed || event.type === "ActivityLogged") return listed;
  if (event.type === "ActivityCancelRequested") return { ...listed, requestedStatus: "Cancelled" };
  return { ...listed, status: event.status, requestedStatus: undefined };
}

function evolve(state: Activity | null, event: ActivityEvent): Activity | null {
  const listed = evolveListed(state, event);
  if (event.type === "ActivityStarted") {
    return listed && { ...listed, input: event.input, messages: [], logged: "Succeeded" };
  }
  if (!state) return null;
  if (event.type === "ActivityEnded") return { ...state, ...listed, result: event.result, failure: event.failure };
  if (event.type === "ActivityCancelRequested") return { ...state, ...listed };
  const messages = [...state.messages.slice(1 - MESSAGES_KEPT), event.message];
  return { ...state, messages, logged: worse(state.logged, IMPLIED[event.message.level]) };
}

function request(state: Activity, status: RequestedStatus, path: string): Decision<ActivityEvent> {
  const { activityType, run, input } = state;
  if (state.status !== "Running") {
    return status === "Running" ? emit({ type: "ActivityStarted", activityType, run: run + 1, input }) : nothing;
  }
  if (!state.requestedStatus) {
    return status === "Cancelled" ? emit({ type: "ActivityCancelRequested", activityType, run }) : nothing;
  }
  return status === "Running"
    ? refuse("Conflict", `${path} is being cancelled. Start it again once it has stopped.`)
    : nothing;
}

export const activity = deletable<Activity, ActivityCommand, ActivityEvent>({
  category: "activity",
  ...builtIn({ nodeType: "Activity", paths: /.\/_Activity\/[^/]+$/, evolveListed }),
  evolve,

  decide(state, command, { path, revision, nowMs }) {
    if (command.type === "Start") {
      const { activityType, input } = command;
      if (!state) return emit({ type: "ActivityStarted", activityType, run: revision + 2, input });
      if (state.activityType === activityType) return nothing;
      return refuse(
        "NodeAlreadyExists",
        `${path} is taken by an activity of type ${state.activityType}. Choose a different id.`,
      );
    }
    if (command.type === "Request") return state ? request(state, command.status, path) : notFound(path);
    if (command.run !== state?.run || state.status !== "Running") return nothing;
    if (command.type === "Log") {
      return emit({ type: "ActivityLogged", message: { level: command.level, text: command.text, atMs: nowMs } });
    }
    const { status } = command.end;
    return emit({
      ...command.end,
      type: "ActivityEnded",
      status: status === "Cancelled" ? status : worse(status, state.logged),
    });
  },
});

export const onActivityRequest = (activityType: string): Reaction<RunCommand> => ({
  ...onTransition(
    activity,
    ["ActivityStarted", "ActivityCancelRequested"],
    ({ path, event, created }): RunCommand[] => {
      const { run } = event;
      if (event.activityType !== activityType) return [];
      if (event.type === "ActivityStarted") return [{ type: "Enqueue", path, run, as: creatorOf(created) }];
      return [{ type: "Cancel", path, run }];
    },
  ),
  mentions: `"activityType":${JSON.stringify(activityType)}`,
});

export const onActivityDeleted = (activityType: string): Reaction<RunCommand> =>
  onTransition(activity, ["NodeDeleted"], ({ path, before }): RunCommand[] =>
    before?.activityType === activityType && before.status === "Running"
      ? [{ type: "Cancel", path, run: before.run }]
      : [],
  );
