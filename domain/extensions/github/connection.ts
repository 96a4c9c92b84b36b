import { z } from "zod";
import { defineNodeType, secretReference } from "../../kernel/public.ts";

/** Only this service writes in its partition, so no user can forge a connection, a delivery or a verdict. */
export const TRIAGE_NAME = "triage";
export const TRIAGE_SERVICE = `service:${TRIAGE_NAME}`;
export const TRIAGE_PARTITION = "Triage";
export const CONNECTIONS_PATH = `${TRIAGE_PARTITION}/Connections`;

/** GitHub ignores case in names, so each has one spelling here. */
export const repositoryName = z
  .string()
  .regex(/^\w[\w-]*\/(?!\.\.?$)[\w.-]+$/, "Give a repository as OWNER/NAME.")
  .toLowerCase();

const address = z
  .url({ protocol: /^https?$/, error: "Give an http or https address." })
  .regex(/^[^?#@]*$/, "Give the address alone, with no key in it.");

const words = z.array(z.string().min(1));
const price = z.number().min(0).optional();

const model = z.strictObject({
  /** Up to and without `/chat/completions`. */
  url: address,
  model: z.string().min(1),
  apiKey: secretReference.optional(),
  /** For a million tokens. A cost budget needs them. */
  inputPrice: price,
  outputPrice: price,
});
export type Model = z.output<typeof model>;

/** The agent starts in the worktree, where a relative path would name a file of the repository. */
const program = z.string().regex(/^(\/.+|[^/]+)$/, "Give the agent by its name on the PATH, or by an absolute path.");

const fixing = z.strictObject({
  /** A program and its arguments. No shell reads them, and nothing is filled in. */
  agent: z.tuple([program], z.string()),
  /** `own` says that the agent is a script which confines it, so Heddle does not. Default: `bubblewrap`. */
  confinement: z.enum(["bubblewrap", "own"]).optional(),
  /** Further files and folders that a confined agent can read, such as its libraries. */
  agentPaths: z.array(z.string().regex(/^\/+[^/]/, "Give an absolute path other than /.")).optional(),
  agentTimeoutMs: z.int32().positive().max(7_200_000).default(1_800_000),
  /** Weakest first. Each rung's work is reviewed by the next. */
  ladder: z.array(model).min(1).max(10),
  /** Reviews the top rung, which otherwise reviews itself. */
  reviewer: model.optional(),
  budget: z
    .strictObject({ tokens: z.number().positive().default(2_000_000), cost: z.number().positive().optional() })
    .prefault({}),
});
export type Fixing = z.output<typeof fixing>;

export const modelsOf = ({ ladder, reviewer }: Fixing): readonly Model[] => ladder.concat(reviewer ?? []);

export const confinementFault = ({ confinement, agentPaths }: Fixing): string | undefined =>
  confinement === "own" && agentPaths?.length
    ? 'fixing.agentPaths has no effect when fixing.confinement is "own", since your script decides what the agent sees.'
    : undefined;

export const settingsSchema = z.strictObject({
  repository: repositoryName,
  apiUrl: address.transform((url) => url.replace(/\/+$/, "")).default("https://api.github.com"),
  auth: z.union(
    [
      z.strictObject({ token: secretReference }),
      z.strictObject({ appId: z.int(), installationId: z.int(), privateKey: secretReference }),
    ],
    "Give a token, or an app's id, installation and private key. Each secret is a reference: env:NAME or file:PATH.",
  ),
  webhookSecret: secretReference,
  /** The Heddle user who decides, and who gets what triage cannot mend. */
  maintainer: z.string().default("owner"),
  /** Where the team's own jobs own issues and pull requests. */
  partition: z.string().optional(),
  /** Logins that count as trusted without write access, such as a review bot. */
  trusted: words.default([]),
  /** A check with one of these words in its name judges the review, and not the code. */
  gates: words.default(["review", "answered"]),
  /** Text in a log that shows a fault of the infrastructure, beside the built-in signs. */
  infrastructure: words.default([]),
  platform: z.strictObject({ repository: repositoryName.optional(), signs: words.default([]) }).prefault({}),
  /** Without it, what needs a fix goes to the maintainer. */
  fixing: fixing.optional(),
});
export type RepositorySettings = z.input<typeof settingsSchema>;

/** The salt makes the markers in Heddle's comments impossible to guess. */
const connection = settingsSchema.extend({ salt: z.string() });
export type Connection = z.output<typeof connection>;

/** The references to all of a connection's secrets. */
export const secretsOf = ({ auth, webhookSecret, fixing }: Connection): readonly string[] => [
  "token" in auth ? auth.token : auth.privateKey,
  webhookSecret,
  ...(fixing ? modelsOf(fixing) : []).flatMap(({ apiKey }) => apiKey ?? []),
];

export const secretFilesOf = (connection: Connection): readonly string[] =>
  secretsOf(connection).flatMap((reference) => /^file:(.+)/s.exec(reference)?.[1] ?? []);

export const Connections = defineNodeType("heddle.Connections", z.object({ repositories: z.array(connection) }));
