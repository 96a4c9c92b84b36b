import { question } from "../../../domain/workflow/question/question.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { type AskOptions, ask } from "../../../services/workflow/questions/ask.ts";

declare module "../../../services/kernel/jobs/context.ts" {
  interface JobContext {
    /** Puts a question in a person's inbox, parks until it is answered, and returns the answer. */
    ask<Answer>(name: string, options: AskOptions<Answer> & { timeoutMs?: undefined }): Promise<Answer>;
    /** Asks a question with a time limit. Returns undefined if `timeoutMs` passes without an answer. */
    ask<Answer>(name: string, options: AskOptions<Answer>): Promise<Answer | undefined>;
  }
}

/** Provides `job.ask`, which parks a job until a person answers its question. */
export const questionsModule = defineModule({ name: "questions", kinds: [question], jobMethods: { ask } });
