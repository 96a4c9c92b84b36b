import { z } from "zod";
import { DECISION_LABEL } from "../../../domain/extensions/github/facts.ts";
import { artifactOf } from "../../../domain/extensions/github/notice.ts";
import { FinalError } from "../../kernel/public.ts";
import { defineGovernedActivity } from "../../workflow/public.ts";
import { OPERATED } from "./connections.ts";
import type { StepsOn } from "./steps.ts";
import { deciding } from "./triage-jobs.ts";

/** This activity only collects the signature. The job that requested it acts on the outcome. */
export const decision = defineGovernedActivity("heddle.github.decide", {
  input: z.object({ artifact: z.string(), text: z.string() }),
  signerNeeds: () => ({ permission: "Update", path: OPERATED }),
  preview: ({ artifact, text }) =>
    `The draft ${artifact} waits for a decision. Approve to let it go on. It says:\n\n${text}`,
  execute: () => "approved",
});

export const decisionJob = (stepsOn: StepsOn) =>
  deciding.run(async (job, { repository, pull, partition }) => {
    const step = stepsOn(job, repository);
    const artifact = artifactOf(repository, { kind: "pull", number: pull });
    const { text, maintainer } = await step("read", async ({ github, connection }) => ({
      text: (await github.pull(pull))?.text ?? "",
      maintainer: connection.maintainer,
    }));
    const outcome = await job
      .govern("decide", decision, { artifact, text }, { approvers: [maintainer] })
      .catch((error) => {
        if (error instanceof FinalError) return "rejected";
        throw error;
      });
    await step("tell", async ({ github, mesh }) => {
      await github.comment(pull, { key: job.path, text: `The maintainer has ${outcome} this.` });
      await mesh.correlations.publish(artifact, { id: job.path, type: outcome }, { partition });
      // The label keeps a rejected draft from being undrafted.
      if (outcome === "approved") await github.removeLabel(pull, DECISION_LABEL);
    });
    return outcome;
  });
