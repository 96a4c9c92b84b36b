import type { JsonObject } from "../../../domain/kernel/json.ts";
import { answerFault } from "../../../domain/workflow/question/question.ts";
import { writing } from "../../cli/answers.ts";
import { AS_OPTION, type Commands, meshAs, type Session } from "../../cli/task.ts";

/**
 * Keeps the text as a string if the schema accepts it, so that an account number keeps its leading zeros. Otherwise
 * parses it as JSON.
 */
function answerIn(text: string, schema: JsonObject): unknown {
  if (schema.type === "string" || !answerFault(schema, text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

async function answer(session: Session, path: string, text: string, as: string | undefined) {
  const { inbox } = meshAs(session, as);
  const { schema, job } = await inbox.question(path);
  const answer = answerIn(text, schema);
  await inbox.answer(path, answer);
  return { path, job, answer };
}

export const answerCommand: Commands = (program, perform) => {
  program
    .command("answer")
    .argument("<question>", "the question's path, as heddle inbox shows it")
    .argument("<answer>", "your answer, as text or JSON")
    .description("answer a job's question")
    .option(...AS_OPTION)
    .action((path: string, text: string, { as }: { as?: string }) =>
      perform(
        writing(
          (session) => answer(session, path, text, as),
          ({ job }) => `Answered. ${job} continues when a host runs its job type.`,
        ),
      ),
    );
};
