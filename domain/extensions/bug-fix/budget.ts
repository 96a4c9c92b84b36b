import { type Fixing, type Model, modelsOf } from "../github/connection.ts";

export type Spent = Readonly<{ tokens: number; cost: number }>;
export type Budget = Fixing["budget"];

export const NOTHING: Spent = { tokens: 0, cost: 0 };

export const plus = (a: Spent, b: Spent): Spent => ({ tokens: a.tokens + b.tokens, cost: a.cost + b.cost });

export const minus = (a: Spent, b: Spent): Spent => ({ tokens: a.tokens - b.tokens, cost: a.cost - b.cost });

export const isUsedUp = ({ tokens, cost = Number.POSITIVE_INFINITY }: Budget, spent: Spent): boolean =>
  spent.tokens >= tokens || spent.cost >= cost;

/** Returns the reason that a cost budget cannot be enforced, or undefined if it can. */
export function budgetFault(fixing: Fixing): string | undefined {
  if (fixing.budget.cost === undefined) return undefined;
  const models = modelsOf(fixing);
  const unpriced = models.find(({ inputPrice, outputPrice }) => inputPrice === undefined || outputPrice === undefined);
  if (unpriced)
    return `fixing.budget.cost needs the prices of every model. Give "${unpriced.model}" an inputPrice and an outputPrice, or 0 if it is free.`;
  if (models.some(({ inputPrice, outputPrice }) => inputPrice || outputPrice)) return undefined;
  return "fixing.budget.cost can never be reached, since no model has a price. Give their prices, or a budget in tokens.";
}

export const CHARACTERS_PER_TOKEN = 4;

export type Call = Readonly<{
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  inputLength: number;
  outputLength: number;
}>;

/** If the server reports no usage, tokens are estimated from the text so that the call still counts. */
export function spentOn({ inputPrice = 0, outputPrice = 0 }: Model, call: Call): Spent {
  const input = call.inputTokens ?? Math.ceil(call.inputLength / CHARACTERS_PER_TOKEN);
  const output = call.outputTokens ?? Math.ceil(call.outputLength / CHARACTERS_PER_TOKEN);
  return { tokens: input + output, cost: (input * inputPrice + output * outputPrice) / 1e6 };
}
