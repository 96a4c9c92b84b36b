/** What a job has spent, or may spend. Cost is in whichever currency the job's definition uses. */
export type Spending = Readonly<{ tokens?: number | undefined; cost?: number | undefined }>;

const MEASURES = ["tokens", "cost"] as const;

export const sumOf = (a: Spending = {}, b: Spending): Spending =>
  Object.fromEntries(MEASURES.map((measure) => [measure, (a[measure] ?? 0) + (b[measure] ?? 0)]));

/** Returns a message that names the exceeded limit, if there is one. */
export function overrun(spent: Spending, budget: Spending): string | undefined {
  const measure = MEASURES.find((one) => (spent[one] ?? 0) > (budget[one] ?? Number.POSITIVE_INFINITY));
  return measure && `The job has exceeded its budget: ${measure} ${spent[measure]} of ${budget[measure]}.`;
}

/** Returns a message if tokens were spent without a cost, because a cost budget cannot count them. */
export const unpriced = ({ tokens = 0, cost }: Spending, budget: Spending): string | undefined =>
  budget.cost !== undefined && tokens > 0 && cost === undefined
    ? `The job has a cost budget, but spent ${tokens} tokens that have no price. ` +
      "Pass their cost to job.spend, or 0 if they are free."
    : undefined;
