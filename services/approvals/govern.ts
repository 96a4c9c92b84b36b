import { isSettled, settlementOf } from "../../domain/approval/approval.ts";
import { approval as approvalKind } from "../../domain/approval/decider.ts";
import { derivedId } from "../derived-id.ts";
import type { Host } from "../host.ts";
import { FinalError } from "../jobs/failures.ts";
import type { Invocation } from "../jobs/invocation.ts";
import type { Activity } from "./activity.ts";
import { Approvals, type RequestOptions } from "./approvals.ts";

export async function govern<Input, Result>(
  host: Host,
  invocation: Invocation,
  name: string,
  activity: Activity<Input, Result>,
  input: Input,
  { approvers, id = derivedId(invocation.path, name) }: RequestOptions,
): Promise<Result> {
  const approvals = new Approvals(host, invocation.origin);
  const path = await invocation.step(
    `${name}: request`,
    async () => (await approvals.request(activity, input, { approvers, id })).path,
  );
  return invocation.stepWhenReady<Result>(name, async () => {
    const { state, revision } = await host.streams.read(approvalKind, path);
    if (state?.status === "completed") return { result: state.result as Result };
    if (state && isSettled(state)) throw new FinalError(`${path} is ${state.status}: ${state.reason}`);
    return { wait: { name: `${name}@${revision}`, any: settlementOf(path) } };
  });
}
