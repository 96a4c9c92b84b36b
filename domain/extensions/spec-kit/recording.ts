import {
  HeddleError,
  isOwnWait,
  isService,
  type JobEvent,
  OWNER_ID,
  partitionOf,
  SYSTEM_ID,
} from "../../kernel/public.ts";
import { isQuestion } from "../../workflow/public.ts";
import { type Scenario, scenarioSchema } from "./scenario.ts";

/** As `mesh.audit.history` gives it. */
export type PastEvent = Readonly<{ revision: number; type: string; actor: string; data: object }>;

/** The name under which a recording stores a child job's result. */
export const CHILDS_RESULT = "child's result";

/** In a replay, this signal delivers the outcome of a wait on a node, a right or children. */
export const endOfWait = (name: string): string => `the end of ${name}`;

type DraftStep = Readonly<{ title: string; script: readonly object[] }>;

/** For each step that asked a question, whom it asked. */
function addresseesIn(events: readonly JobEvent[]): ReadonlyMap<string, string> {
  const waits = events.flatMap((event) => ("waits" in event ? event.waits : []));
  return new Map(
    waits.flatMap(({ name, any: [first] }) =>
      first && "node" in first && isQuestion(first.node)
        ? [[name.replace(/@\d+$/, ""), partitionOf(first.node)] as const]
        : [],
    ),
  );
}

function launch(
  job: string,
  { placement, input }: Extract<JobEvent, { type: "JobEnqueued" }>,
  actor: string,
  asked: Iterable<string>,
): DraftStep {
  const as = actor === SYSTEM_ID || isService(actor) ? OWNER_ID : actor;
  const users = [...new Set([as, ...asked])].filter((id) => id !== OWNER_ID);
  const scope = partitionOf(job);
  // Checks run as the owner, who has no access to a user's own partition until that user grants it.
  const grantor = users.includes(scope) ? scope : OWNER_ID;
  const grants = [...new Set([as, OWNER_ID])]
    .filter((subject) => subject !== grantor)
    .map((subject) => ({ do: "grant", scope, subject, role: "Editor", as: grantor }));
  const enqueue = { do: "enqueue", job, type: placement.jobType, input, as };
  return {
    title: `${as} enqueues ${placement.jobType}`,
    script: [...users.map((id) => ({ do: "createUser", id })), ...grants, enqueue],
  };
}

function draftOf(job: string, event: JobEvent, addressees: ReadonlyMap<string, string>): DraftStep | undefined {
  switch (event.type) {
    case "JobSignalled":
      return { title: `The signal ${event.signal.name} comes`, script: [{ do: "signal", job, ...event.signal }] };
    case "JobWaitEnded": {
      const { name, outcome, signal } = event;
      if (outcome === null)
        return { title: `The time for ${name} is up`, script: [{ do: "skipToDeadline", job, wait: name }] };
      if (signal !== undefined || isOwnWait(name)) return undefined;
      return { title: `The wait ${name} ends`, script: [{ do: "signal", job, name: endOfWait(name), value: outcome }] };
    }
    case "JobStepCompleted": {
      const { name, result } = event;
      const completes = { expect: "step", job, name, result };
      const as = addressees.get(name);
      if (as === undefined || result === undefined) return { title: `It completes ${name}`, script: [completes] };
      return { title: `${as} answers ${name}`, script: [{ do: "answer", job, name, as, answer: result }, completes] };
    }
    case "JobSucceeded":
      return { title: "It succeeds with the same result", script: [{ expect: "result", job, result: event.result }] };
    default:
      return undefined;
  }
}

/**
 * Turns a job's history into a scenario. External inputs become actions, and the job's responses become checks.
 * Recorded steps do not run again.
 */
export function scenarioOf(job: string, history: readonly PastEvent[], childResults: readonly object[]): Scenario {
  const past = history.map(({ type, data, ...rest }) => ({ ...rest, event: { ...data, type } as JobEvent }));
  const events = past.map(({ event }) => event);
  if (events[0]?.type !== "JobEnqueued")
    throw new HeddleError("InvalidArgument", `That is not the whole history of a job.`);
  const addressees = addresseesIn(events);
  const drafts = past.flatMap(({ revision, actor, event }) => {
    const draft =
      event.type === "JobEnqueued" ? launch(job, event, actor, addressees.values()) : draftOf(job, event, addressees);
    return draft ? [{ id: `R${revision}`, ...draft, missing: `what happened at revision ${revision} of ${job}` }] : [];
  });
  const steps = drafts.map((draft, index) => ({
    ...draft,
    needs: drafts.slice(Math.max(0, index - 1), index).map(({ id }) => id),
  }));
  const recorded = events.flatMap((event): object[] => {
    if (event.type === "JobStepFailed") return [{ job, name: event.failure.name, thrown: event.failure.thrown }];
    return event.type === "JobStepCompleted" ? [{ job, name: event.name, result: event.result }] : [];
  });
  return scenarioSchema.parse(
    JSON.parse(JSON.stringify({ name: `replay of ${job}`, recorded: [...recorded, ...childResults], steps })),
  );
}
