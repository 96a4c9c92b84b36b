/** What a job has used up, or may. Cost is in whatever currency its declaration thinks in. */
export type Spending = Readonly<{ tokens?: number | undefined; cost?: number | undefined }>;

const MEASURES = ["tokens", "cost"] as const;

export const sumOf = (a: Spending = {}, b: Spending): Spending =>
  Object.fromEntries(MEASURES.map((measure) => [measure, (a[measure] ?? 0) + (b[measure] ?? 0)]));

/** Says which limit has been passed, if any. */
export function overrun(spent: Spending, budget: Spending): string | undefined {
  const measure = MEASURES.find((one) => (spent[one] ?? 0) > (budget[one] ?? Number.POSITIVE_INFINITY));
  return measure && `It has passed its budget: ${measure} ${spent[measure]} of ${budget[measure]}.`;
}

/** Says why a cost budget cannot count this spending, if it cannot. */
export const unpriced = ({ tokens = 0, cost }: Spending, budget: Spending): string | undefined =>
  budget.cost !== undefined && tokens > 0 && cost === undefined
    ? `It has a cost budget, but spent ${tokens} tokens that have no price. Pass their cost to job.spend, or 0 if they are free.`
    : undefined;
