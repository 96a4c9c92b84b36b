import { z } from "zod";
import { partition as partitionKind } from "../../../domain/kernel/access/kinds.ts";
import { isService } from "../../../domain/kernel/access/subjects.ts";
import { messageOf } from "../../../domain/kernel/errors.ts";
import type { JsonObject } from "../../../domain/kernel/json.ts";
import {
  answerFault,
  type QuestionCommand,
  question as questionKind,
  questionPath,
} from "../../../domain/workflow/question/question.ts";
import { derivedId } from "../../kernel/derived-id.ts";
import { FinalError } from "../../kernel/jobs/failures.ts";
import type { Invocation } from "../../kernel/jobs/invocation.ts";
import type { Kernel } from "../../kernel/kernel.ts";

export type AskOptions<Answer> = Readonly<{
  /** The id of the user to ask. */
  to: string;
  /** The text that the user sees in their inbox. */
  question: string;
  /** The schema of the answer. It must be expressible as JSON Schema. */
  answer: z.ZodType<Answer>;
  /** How long to wait for an answer. Default: no limit. */
  timeoutMs?: number | undefined;
}>;

/** JSON Schema cannot express regex flags or transforms such as `trim`, so it would reject some valid answers. */
function isStricterAsJson({ _zod: { def } }: z.core.$ZodType): boolean {
  return [def, ...(def.checks ?? []).map((check) => check._zod.def)].some(
    (one) =>
      ("check" in one && one.check === "overwrite") ||
      ("pattern" in one && Boolean((one.pattern as RegExp | undefined)?.flags)),
  );
}

function schemaOf(answer: z.ZodType, name: string): JsonObject {
  try {
    const described = z.toJSONSchema(answer, {
      io: "input",
      override({ zodSchema, jsonSchema }) {
        if (!isStricterAsJson(zodSchema)) return;
        for (const key of ["pattern", "allOf", "format", "maxLength"]) delete jsonSchema[key];
      },
    });
    const schema = JSON.parse(JSON.stringify(described));
    answerFault(schema, null); // If the schema cannot be read back, fail now and not when someone answers.
    return schema;
  } catch (error) {
    throw new FinalError(
      `The answer to "${name}" must be something that JSON Schema can describe: ${messageOf(error)}`,
    );
  }
}

async function requireAddressee(host: Kernel, { origin }: Invocation, person: string): Promise<void> {
  const rules = await host.access.rules();
  if (!rules.identity(person) || isService(person)) throw new FinalError(`There is no user ${person} to ask.`);
  // Create the user's partition first. The owner starts without one, and a missing partition is open to global admins.
  if (rules.partition(person)?.owner === person) return;
  await host.access.change(partitionKind, person, { type: "Create", owner: person }, origin);
}

export function ask<Answer>(
  host: Kernel,
  invocation: Invocation,
  name: string,
  { to: addressee, question, answer, timeoutMs }: AskOptions<Answer>,
): Promise<Answer | undefined> {
  const look = async () => {
    if (timeoutMs !== undefined && !Number.isFinite(timeoutMs))
      throw new FinalError(`The timeoutMs of "${name}" must be a finite number. Omit it to wait without a limit.`);
    const to = addressee.normalize();
    await requireAddressee(host, invocation, to);
    const path = questionPath(to, derivedId(invocation.path, name).slice(0, 16));
    const send = async (command: QuestionCommand) =>
      (await host.streams.execute(questionKind, path, command, invocation.origin)).head;

    const deadlineMs = timeoutMs === undefined ? undefined : host.clock.now() + timeoutMs;
    const asked = { job: invocation.path, to, question, schema: schemaOf(answer, name), deadlineMs };
    await send({ type: "Ask", asked, reads: invocation.origin.reads?.entries });
    let { state, revision } = await send({ type: "Expire" });
    if (state?.status === "expired") return { result: undefined };
    if (state?.status === "answered") {
      // A job may have given the answer.
      invocation.origin.reads?.add(state.reads ?? []);
      const parsed = await answer.safeParseAsync(state.answer);
      if (parsed.success) return { result: parsed.data };
      ({ revision } = await send({ type: "Decline", answer: state.answer, fault: z.prettifyError(parsed.error) }));
    }
    const any = [{ node: path, matches: { status: "answered" } }];
    return { wait: { name: `${name}@${revision}`, any, deadlineMs: state?.deadlineMs } };
  };
  return invocation.calls.stepWhenReady<Answer | undefined>(name, { look });
}
