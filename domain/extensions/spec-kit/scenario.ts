import { z } from "zod";
import { defineNodeType } from "../../kernel/public.ts";

const name = z.string().min(1);

/** An action or a check, by its name in the vocabulary. Its other keys are its arguments. */
const call = z
  .union([z.object({ do: name }).catchall(z.json()), z.object({ expect: name }).catchall(z.json())], {
    error: 'Name an action with "do", or a check with "expect"',
  })
  .refine((one) => !("do" in one && "expect" in one), 'Put "do" and "expect" in separate calls');

const step = z.strictObject({
  id: name,
  title: name,
  /** The ids of the earlier steps that must pass. If one does not, this step is blocked. */
  needs: z.array(name).default([]),
  /** The capability that is reported as missing if this step fails. */
  missing: name,
  script: z.array(call).min(1),
});

export const scenarioSchema = z
  .strictObject({
    name,
    /** A file whose default export lists job types and other options, as for `--module`. Null ignores `--module`. */
    module: name.nullish(),
    /** The pack whose corpus it ingests, unless `--pack` names another. */
    pack: name.optional(),
    /** If no pack is named, runs the scenario once for each pack that ships with Heddle. */
    forEachPack: z.boolean().optional(),
    /** What the instance that plays it must have. */
    requires: z
      .strictObject({
        architecture: name.exactOptional(),
        platform: name.exactOptional(),
        modules: z.record(name, name).exactOptional(),
      })
      .default({}),
    /** How long a check may take to pass, in real time. */
    patienceMs: z.number().min(0).default(20_000),
    /** In a replay, the result that each job step returns, or the error that it throws, instead of running. */
    recorded: z
      .array(z.strictObject({ job: name, name: z.string(), result: z.json().optional(), thrown: z.json().optional() }))
      .optional(),
    steps: z.array(step).min(1),
  })
  .superRefine(({ steps }, context) => {
    const earlier = new Set<string>();
    for (const { id, needs } of steps) {
      if (earlier.has(id)) context.addIssue(`Two steps have the id ${id}`);
      for (const need of needs)
        if (!earlier.has(need)) context.addIssue(`${id} needs ${need}, which is not an earlier step`);
      earlier.add(id);
    }
  });

/** A test scenario: named steps of actions and checks, which run against a temporary host. */
export type Scenario = z.output<typeof scenarioSchema>;
export type ScenarioInput = z.input<typeof scenarioSchema>;
export type ScenarioStep = z.output<typeof step>;
export type Call = z.output<typeof call>;

const row = z.object({
  step: name,
  title: name,
  status: z.enum(["passed", "failed", "blocked"]),
  /** For a failed step: what the scenario says is missing, and what went wrong. */
  missing: z.string().optional(),
  reason: z.string().optional(),
  /** For a blocked step: the failed steps that block it, directly or indirectly. */
  blockedBy: z.array(name).optional(),
});

/** The result of one step of a scenario: passed, failed, or blocked by a step that failed. */
export type Row = z.output<typeof row>;

export const SpecRun = defineNodeType("SpecRun", z.object({ scenario: name, job: name, rows: z.array(row) }));
