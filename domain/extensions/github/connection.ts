import { z } from "zod";
import { defineNodeType, secretReference } from "../../kernel/public.ts";

/** Only this service writes in its partition, so no user can forge a connection, a delivery or a verdict. */
export const TRIAGE_NAME = "triage";
export const TRIAGE_SERVICE = `service:${TRIAGE_NAME}`;
export const TRIAGE_PARTITION = "Triage";
export const CONNECTIONS_PATH = `${TRIAGE_PARTITION}/Connections`;

/** GitHub ignores case in names, so they are stored in lower case. */
export const repositoryName = z
  .string()
  .regex(/^\w[\w-]*\/(?!\.\.?$)[\w.-]+$/, "Give a repository as OWNER/NAME.")
  .toLowerCase();

const address = z
  .url({ protocol: /^https?$/, error: "Give an http or https address." })
  .regex(/^[^?#@]*$/, "Give the address alone, without a query or credentials.");

const words = z.array(z.string().min(1));
const price = z.number().min(0).optional();

const model = z.strictObject({
  /** The API's base URL, without `/chat/completions`. */
  url: address,
  model: z.string().min(1),
  apiKey: secretReference.optional(),
  /** Prices are per million tokens. A cost budget requires them. */
  inputPrice: price,
  outputPrice: price,
});
export type Model = z.output<typeof model>;

/** The agent starts in the worktree, where a relative path would name a file of the repository. */
const program = z.string().regex(/^(\/.+|[^/]+)$/, "Give the agent by its name on the PATH, or by an absolute path.");

const fixing = z.strictObject({
  /** A program and its arguments. They are passed as they are, without a shell or any substitution. */
  agent: z.tuple([program], z.string()),
  /** With `own`, the agent is a script that provides its own sandbox, so Heddle adds none. Default: `bubblewrap`. */
  confinement: z.enum(["bubblewrap", "own"]).optional(),
  /** Further files and folders that a confined agent can read, such as its libraries. */
  agentPaths: z.array(z.string().regex(/^\/+[^/]/, "Give an absolute path other than /.")).optional(),
  agentTimeoutMs: z.int32().positive().max(7_200_000).default(1_800_000),
  /** The models to try, weakest first. Each model's work is reviewed by the next one. */
  ladder: z.array(model).min(1).max(10),
  /** Reviews the work of the last model. Default: that model reviews its own work. */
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
  /** The Heddle user who makes decisions, and who gets the problems that triage cannot fix. */
  maintainer: z.string().default("owner"),
  /** The partition of your own jobs that own issues and pull requests. */
  partition: z.string().optional(),
  /** Logins that count as trusted without write access, such as a review bot. */
  trusted: words.default([]),
  /** A check with one of these words in its name is a review gate, so its failure is not blamed on the code. */
  gates: words.default(["review", "answered"]),
  /** Log text that indicates an infrastructure failure, in addition to the built-in patterns. */
  infrastructure: words.default([]),
  platform: z.strictObject({ repository: repositoryName.optional(), signs: words.default([]) }).prefault({}),
  /** Settings for automatic fixes. Without them, anything that needs a fix goes to the maintainer. */
  fixing: fixing.optional(),
});
/** The settings of a GitHub repository, as `connectRepository` takes them. */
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
