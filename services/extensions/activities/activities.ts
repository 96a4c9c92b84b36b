import { randomUUID } from "node:crypto";
import type { Observable } from "rxjs";
import { z } from "zod";
import {
  type Activity,
  type ActivityEvent,
  activity,
  activityPath,
  type RequestedStatus,
} from "../../../domain/extensions/activity/activity.ts";
import type { Origin } from "../../../domain/kernel/envelope.ts";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { parseArgument } from "../../../domain/kernel/parse-argument.ts";
import { parsePath, parseSegment } from "../../../domain/kernel/path.ts";
import { asJson } from "../../kernel/jobs/failures.ts";
import { requireOwnerNotDeleted } from "../../kernel/nodes/create.ts";
import { requireRunner } from "../../kernel/processes/node-runs.ts";
import { StateReader } from "../../kernel/processes/state-reader.ts";
import type { ActivityType } from "./definition.ts";
import type { ActivitiesHost } from "./host.ts";
import { type Awaited, SUBSCRIPTION, type Subscription, subscriptionActivity, subscriptionOf } from "./subscription.ts";

/** Starting under an id that is taken gives that activity, so a resend is safe. Default: a new id. */
type StartOptions = Readonly<{ id?: string | undefined }>;

/** `mesh.activities`. */
export class Activities {
  readonly #host: ActivitiesHost;
  readonly #origin: Origin;
  readonly #reader: StateReader<Activity, ActivityEvent>;

  constructor(host: ActivitiesHost, origin: Origin) {
    this.#host = host;
    this.#origin = origin;
    this.#reader = new StateReader(host, origin, activity);
  }

  /** Gives its path, which lies under the owner's. */
  async start<Input>(
    owner: string,
    definition: ActivityType<Input>,
    input: Input,
    { id = randomUUID() }: StartOptions = {},
  ): Promise<string> {
    const { name } = definition;
    const path = this.#reader.parsePath(activityPath(owner, parseSegment(id, "activity's id")));
    parseArgument(definition.input, input, `The input of ${name}`);
    requireRunner(this.#host, name, `the activity ${name}. Pass it to openMesh in "activityTypes"`);
    await this.#host.access.require(this.#origin, "Create", path);
    await requireOwnerNotDeleted(this.#host, path);
    const command = { type: "Start", activityType: name, input: asJson(input, "An activity's input") } as const;
    await this.#host.streams.execute(activity, path, command, this.#origin, "likelyNew");
    return path;
  }

  /** `Cancelled` stops it, and `Running` starts it again once it has ended. Asking twice is asking once. */
  async request(at: string, requestedStatus: RequestedStatus): Promise<void> {
    const path = this.#reader.parsePath(at);
    const status = parseArgument(z.enum(["Running", "Cancelled"]), requestedStatus, "The requested status");
    await this.#host.access.require(this.#origin, "Update", path);
    await this.#host.streams.execute(activity, path, { type: "Request", status }, this.#origin);
  }

  get(path: string): Promise<Activity> {
    return this.#reader.get(path);
  }

  changes$(path: string): Observable<Activity> {
    return this.#reader.changes$(path);
  }

  /** Waits for its final status. */
  ended(path: string): Promise<Activity> {
    return this.#reader.until(path, ({ status }) => status !== "Running");
  }

  /** Starts an activity that ends when one of the nodes matches, or when the time has come. */
  async subscribe(owner: string, awaited: Awaited, options: StartOptions = {}): Promise<string> {
    for (const { node } of awaited.nodes ?? []) await this.#host.access.require(this.#origin, "Read", parsePath(node));
    return this.start(owner, subscriptionActivity(this.#host), awaited, options);
  }

  async subscription(path: string): Promise<Subscription> {
    const found = await this.get(path);
    if (found.activityType === SUBSCRIPTION) return subscriptionOf(found);
    throw new HeddleError("InvalidNodeType", `${path} is an activity of type ${found.activityType}.`);
  }
}
