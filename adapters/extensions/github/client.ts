import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Connection } from "../../../domain/extensions/github/connection.ts";
import { RateLimit } from "../../../services/extensions/github/ports.ts";
import { derivedId, HeddleError, messageOf, readSecret } from "../../kernel/public.ts";

const PagingOctokit = Octokit.plugin(paginateRest);
export type Client = InstanceType<typeof PagingOctokit>;

const REQUEST_MS_MAX = 60_000;
/** The wait that GitHub recommends when a response does not specify one. */
const SECONDARY_WAIT_MS = 60_000;
/** GitHub's times are rounded to whole seconds. */
const MARGIN_MS = 1_000;

/** An error response from GitHub. It omits the request, which contains a credential. */
export class Refusal extends HeddleError {
  readonly status: number;

  constructor(status: number, route: string, message: string) {
    super("Unavailable", `${route} failed with ${status}: ${message}`);
    this.status = status;
  }
}

/** A `catch` handler that returns null for these statuses. */
export const nullOn =
  (...statuses: readonly number[]) =>
  (error: unknown): null => {
    if (error instanceof Refusal && statuses.includes(error.status)) return null;
    throw error;
  };

const headersSchema = z.record(z.string(), z.unknown());
type Headers = z.output<typeof headersSchema>;
const failureSchema = z.object({ status: z.number(), response: z.object({ headers: headersSchema }).optional() });
const graphqlLimit = z.object({ errors: z.array(z.object({ type: z.string().optional() })) });

/** Uses only GitHub's clock, so that the wait is right even if the host's clock is wrong. */
function limitIn(headers: Headers): RateLimit {
  const untilResetMs = Number(headers["x-ratelimit-reset"]) * 1_000 - Date.parse(`${headers.date}`);
  const waitsMs = [
    Number(headers["retry-after"]) * 1_000,
    headers["x-ratelimit-remaining"] === "0" ? untilResetMs : Number.NaN,
  ];
  return new RateLimit(Math.max(0, waitsMs.find(Number.isFinite) ?? SECONDARY_WAIT_MS) + MARGIN_MS);
}

function translated(error: unknown, route: string): unknown {
  const { status, response } = failureSchema.safeParse(error).data ?? {};
  if (status === undefined) return error;
  if (!response) return new HeddleError("Unavailable", `GitHub could not be reached: ${messageOf(error)}`);
  const isLimit = status === 429 || (status === 403 && /rate limit/i.test(messageOf(error)));
  return isLimit ? limitIn(response.headers) : new Refusal(status, route, messageOf(error));
}

async function newClient({ apiUrl, auth }: Connection, secret: string): Promise<Client> {
  const credential =
    "token" in auth
      ? { auth: secret }
      : { authStrategy: (await import("@octokit/auth-app")).createAppAuth, auth: { ...auth, privateKey: secret } };
  const timedFetch: typeof fetch = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS_MAX) });
  const client = new PagingOctokit({
    ...credential,
    baseUrl: apiUrl,
    userAgent: "heddle",
    request: { fetch: timedFetch },
  });
  client.hook.wrap("request", async (request, options) => {
    const response = await Promise.resolve(request(options)).catch((error) => {
      throw translated(error, `${options.method} ${options.url}`);
    });
    // GraphQL reports its limit with the status 200.
    const errors = graphqlLimit.safeParse(response.data).data?.errors ?? [];
    if (errors.some(({ type }) => type?.startsWith("RATE_LIMIT"))) throw limitIn(response.headers);
    return response;
  });
  return client;
}

/** Clients are cached, so that an app's installation token is reused for the hour that it is valid. */
const clients = new LRUCache<string, Client>({ max: 100 });

export async function clientFor(connection: Connection): Promise<Client> {
  const { apiUrl, auth } = connection;
  const secret = await readSecret("token" in auth ? auth.token : auth.privateKey);
  const key = derivedId(apiUrl, JSON.stringify(auth), secret);
  const client = clients.get(key) ?? (await newClient(connection, secret));
  clients.set(key, client);
  return client;
}

export const tokenOf = async (client: Client): Promise<string> =>
  z.object({ token: z.string() }).parse(await client.auth({ type: "installation" })).token;
