import { z } from "zod";
import { type Finding, FindingNode, findingSchema } from "../../../domain/extensions/finding/finding.ts";
import { defineJob, derivedId, HeddleError, type JobContext, type Mesh } from "../../kernel/public.ts";

const routeFinding = defineJob("heddle.finding")
  .input(z.object({ finding: findingSchema, person: z.string() }))
  .queue("babysitter");

/** Returns the URL of the new issue, or undefined if the finding's repository is not connected. */
type OpenIssue = (job: JobContext, finding: Finding) => Promise<string | undefined>;

export const findingJob = (openIssue: OpenIssue) =>
  routeFinding.run(async (job, { finding, person }) => {
    const issue = await openIssue(job, finding);
    if (issue) return { issue };
    const question = `${finding.title}\n\n${finding.text}\n\nWhat was done about it?`;
    return { answer: await job.ask("person", { to: person, question, answer: z.string() }) };
  });

const placed = routeFinding.runElsewhere();

/**
 * Checks that the recipient of findings is a user, since services and groups have no inbox. `admin` is a global admin's
 * mesh.
 */
export async function requirePerson(admin: Mesh, person: string): Promise<void> {
  const isKnown = (await admin.access.identities()).some(({ id }) => id === person.normalize());
  if (isKnown && !person.startsWith("service:")) return;
  throw new HeddleError("InvalidArgument", `There is no user ${person} whose inbox could get the findings.`);
}

/** Files a finding for triage, once per key. The caller needs Create and Execute in the partition. */
export async function fileFinding(
  mesh: Mesh,
  given: Finding,
  { partition = "Admin", person = "owner" }: Readonly<{ partition?: string; person?: string }> = {},
): Promise<Readonly<{ path: string; isNew: boolean }>> {
  const id = derivedId(given.key);
  const { node, created } = await mesh.node(FindingNode, `${partition}/Findings/${id}`).createIfAbsent(given);
  // Enqueue for a known finding too, because its first filing may have been interrupted before this point.
  await mesh.jobs.enqueue(placed, { finding: node.content, person }, { partition, id: `finding-${id}` });
  return { path: node.path, isNew: created };
}
