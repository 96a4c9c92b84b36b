import { z } from "zod";
import { secretReference } from "../../kernel/public.ts";

export const SOURCES = ["pods", "health", "ingress", "logs"] as const;
export type Source = (typeof SOURCES)[number];

/** How long a remedy is given to work, and a pod to become ready. */
export const SETTLE_MINUTES = 5;

const url = (protocol: RegExp, error: string) =>
  z
    .url({ protocol, error })
    .regex(/^[^?#@]*$/, "Give the address alone, without a query or credentials. Put a secret in `token`.");

const endpoint = z.strictObject({
  url: url(/^https?$/, "Give an http or https address."),
  token: secretReference.optional(),
  /** The server's CA certificate in PEM format, if the CA is not a public one. */
  ca: secretReference.optional(),
});

const kubernetesName = z.string().regex(/^[a-z0-9][a-z0-9.-]{0,252}$/, "Give the name of a Kubernetes object.");

const kubernetes = endpoint.extend({
  url: url(/^https$/, "Give the API server's https address."),
  token: secretReference,
  namespace: kubernetesName,
  selector: z.string().optional(),
});

const loki = endpoint.extend({
  query: z.string().regex(/^\s*\{/, 'Give a LogQL log query, such as {namespace="heddle"}.'),
  tenant: z
    .string()
    .regex(/^[\w!.*'()|-]+$/)
    .optional(),
  /** The user name for basic authentication. `token` is then the password. */
  user: z.string().optional(),
});

const remedy = z.strictObject({
  when: z.strictObject({ source: z.enum(SOURCES), where: z.string().optional(), contains: z.string().min(1) }),
  do: z.union([
    z.strictObject({ restart: kubernetesName }),
    z.strictObject({ job: z.string(), input: z.json().optional() }),
  ]),
  coolDownMinutes: z.int().default(60),
});

export const settingsSchema = z
  .strictObject({
    everyMinutes: z.int().min(1).max(60).default(5),
    kubernetes: kubernetes.optional(),
    health: endpoint.optional(),
    ingress: endpoint.optional(),
    loki: loki.optional(),
    remedies: z.record(z.string().regex(/^[a-z][\w-]*$/), remedy).default({}),
    /** The user who gets the findings that are not filed as issues. Default: the user who connects the instance. */
    person: z.string().optional(),
    repository: z
      .string()
      .regex(/^[\w.-]+\/[\w.-]+$/, "Give OWNER/NAME.")
      .optional(),
    /** Whether issues quote masked log lines. Use it only with a private repository. */
    quoteLogsInIssues: z.boolean().default(false),
  })
  .refine((all) => all.kubernetes ?? all.health ?? all.ingress ?? all.loki, "Give kubernetes, health, ingress or loki.")
  .refine(
    (all) => all.kubernetes ?? !Object.values(all.remedies).some((one) => "restart" in one.do),
    "A remedy that restarts needs the setting kubernetes.",
  )
  .refine(
    (all) => Object.values(all.remedies).every((one) => one.coolDownMinutes >= 2 * (all.everyMinutes + SETTLE_MINUTES)),
    `A cool-down must be long enough to see whether the remedy worked: 2 × (everyMinutes + ${SETTLE_MINUTES}).`,
  );

export type Settings = z.output<typeof settingsSchema>;
export type Endpoint = z.output<typeof endpoint>;
export type KubernetesSettings = z.output<typeof kubernetes>;
export type LokiSettings = z.output<typeof loki>;
export type Remedy = z.output<typeof remedy>;
