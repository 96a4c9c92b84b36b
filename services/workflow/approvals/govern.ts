import { readsOf } from "../../../domain/kernel/access/reads.ts";
import { settlementOf } from "../../../domain/kernel/job/remedy.ts";
import { isSettled } from "../../../domain/workflow/approval/approval.ts";
import { approval as approvalKind } from "../../../domain/workflow/approval/decider.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import { FinalError } from "../../kernel/jobs/failures.ts";
import type { Invocation } from "../../kernel/jobs/invocation.ts";
import type { Activity } from "./activity.ts";
import { type RequestOptions, requestApproval } from "./approvals.ts";
import type { ApprovalsHost } from "./host.ts";

/** `retries` is the job's retry count when it received the refusal. */
type Verdict<Result> = Readonly<{ result: Result } | { refusal: string; retries: number }>;

/**
 * Implements `job.govern`. After a refusal, a manual retry of the job makes a new request, unless the handler caught
 * the refusal and continued.
 */
export async function govern<Input, Result>(
  host: ApprovalsHost,
  invocation: Invocation,
  name: string,
  activity: Activity<Input, Result>,
  input: Input,
  { approvers, id = derivedId(invocation.path, name) }: RequestOptions = {},
): Promise<Result> {
  invocation.calls.refuseInsideStep(name);
  const party = { host, origin: invocation.origin };
  const { retries } = invocation.job;
  for (let round = 1; ; round++) {
    const nth = round === 1 ? "" : `-${round}`;
    const path = await invocation.calls.step(
      `${name}: request${nth}`,
      async () => (await requestApproval(party, activity, input, { approvers, id: `${id}${nth}` })).path,
    );
    const look = async () => {
      const { state, revision } = await host.streams.read(approvalKind, path);
      if (!state || !isSettled(state)) return { wait: { name: `${name}${nth}@${revision}`, any: settlementOf(path) } };
      invocation.origin.reads?.add(readsOf(path, state));
      if (state.status === "completed") return { result: { result: state.result as Result } };
      const refusal = `${path} is ${state.status}: ${state.reason}`;
      // A failure is not recorded as the verdict, because retrying the executor may still complete the activity.
      if (state.status === "failed") throw new FinalError(refusal);
      return { result: { refusal, retries } };
    };
    const lookup = { look, subject: `${name}${nth}` };
    const verdict = await invocation.calls.stepWhenReady<Verdict<Result>>(`${name}: verdict${nth}`, lookup);
    if (!("refusal" in verdict)) return verdict.result;
    await invocation.calls.repeatable(`${name}: refusal${nth}`, async () => {
      if (verdict.retries === retries) throw new FinalError(verdict.refusal);
    });
  }
}
