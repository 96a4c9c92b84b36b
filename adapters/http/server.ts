import { type AddressInfo, isIPv6 } from "node:net";
import cookies from "@fastify/cookie";
import fastify from "fastify";
import { HeddleError, hasCode } from "../../domain/kernel/errors.ts";
import type { Host } from "../../services/kernel/host.ts";
import { issueFirstLink } from "../../services/kernel/sign-in/sessions.ts";
import { packageFile } from "../kernel/package-files.ts";
import { linkAt, OIDC_PATH, type OidcOptions } from "./address.ts";
import { apiRoutes, sendProblem } from "./api-routes.ts";
import { Authenticator } from "./authenticator.ts";
import { consoleRoutes } from "./console-routes.ts";
import { Dispatch } from "./dispatch.ts";
import { createLog, type Log } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { moduleRoutes } from "./module-routes.ts";
import { problemOf } from "./problem.ts";
import { BODY_BYTES_MAX } from "./protocol.ts";
import { DEFAULT_ADDRESS, DEFAULT_PORT } from "./settings.ts";
import { signInRoutes } from "./sign-in-routes.ts";
import { statusRoutes } from "./status-routes.ts";

/** The options for serving the HTTP API and the console. */
export type ServeOptions = Readonly<{
  /** The port to listen on. 0 picks a free one. Default: 7337. */
  port?: number | undefined;
  /** The address to listen on. Default: 127.0.0.1, which only this machine can reach. */
  address?: string | undefined;
  /** The origin at which people reach the host. Set it if they use a domain name or a proxy. */
  publicUrl?: string | undefined;
  /** The addresses of the proxies whose X-Forwarded-For header is trusted, separated by commas. */
  trustProxy?: string | undefined;
  /** Lets people sign in through an OpenID Connect provider. */
  oidc?: OidcOptions | undefined;
  /** The rate limit for each identity. Default: 100,000. */
  callsPerSecond?: number | undefined;
  /** Serves only the health checks and the metrics, as a worker does. */
  statusOnly?: boolean | undefined;
  /** A pino logger. Default: JSON lines on stderr. */
  log?: Log | undefined;
}>;

/** A running HTTP server. */
export type Server = Readonly<{
  /** The public URL, or else the address that the server listens on. */
  url: string;
  /** A one-time sign-in link for `owner`. It is set only the first time that any host serves this event log. */
  firstLink: string | undefined;
  /** Ends live connections, and waits for pending calls to finish. Closing the mesh also does this. */
  close(): Promise<void>;
}>;

const STOP_GRACE_MS = 10_000;
const REQUEST_MS_MAX = 60_000;

/** These keep a response from running as a page or being used by another site. The console has its own policy. */
const HEADERS = {
  "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

export function parsePublicUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new HeddleError(
    "InvalidArgument",
    "The public URL must be an origin with no path, such as https://heddle.example.",
  );
}

export async function serve(host: Host, options: ServeOptions): Promise<Server> {
  const { port = DEFAULT_PORT, address = DEFAULT_ADDRESS, callsPerSecond = 100_000, log = createLog(), oidc } = options;
  const publicUrl = options.publicUrl === undefined ? undefined : parsePublicUrl(options.publicUrl);
  const app = fastify({
    bodyLimit: BODY_BYTES_MAX,
    requestTimeout: REQUEST_MS_MAX,
    trustProxy: options.trustProxy ?? false,
    // A link checker's HEAD must not use up a one-time link.
    exposeHeadRoutes: false,
    onConstructorPoisoning: "ignore",
    frameworkErrors: (error, _, reply) => void sendProblem(reply, problemOf(error, log)),
  });
  const url = () => {
    const name = address.replace(/^(?:0\.0\.0\.0|::)$/, DEFAULT_ADDRESS);
    return (
      publicUrl?.origin ?? `http://${isIPv6(name) ? `[${name}]` : name}:${(app.server.address() as AddressInfo).port}`
    );
  };
  const authenticator = new Authenticator(host, publicUrl);
  const metrics = new Metrics(host);

  await app.register(cookies);
  // A form on another site can send plain text but not JSON, so refusing plain text prevents forged requests.
  app.removeContentTypeParser("text/plain");
  app.decorateRequest("caller");
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(HEADERS);
    authenticator.requireOwnName(request);
    if (!request.routeOptions.config.isPublic) request.caller = await authenticator.admit(request);
  });
  app.setErrorHandler((error, { routeOptions, ip }, reply) => {
    const problem = problemOf(error, log);
    // Logs the route and not the URL, which may hold a query or the secret of a sign-in link.
    log.info({ route: routeOptions.url, code: problem.code, ip }, "Refused");
    return sendProblem(reply, { ...problem, signIn: oidc && problem.status === 401 ? OIDC_PATH : undefined });
  });
  app.setNotFoundHandler(async () => {
    throw new HeddleError("NodeNotFound", "There is no such route. The API is described at /openapi.json.");
  });

  statusRoutes(app, host, metrics);
  if (!options.statusOnly) {
    apiRoutes(app, host, new Dispatch(host, log, metrics, callsPerSecond), log, metrics);
    signInRoutes(app, host, authenticator, log);
    await moduleRoutes(app, host);
    if (oidc) (await import("./oidc-routes.ts")).oidcRoutes(app, oidc, { host, authenticator, log, url });
    await consoleRoutes(app, packageFile("dist", "console"));
  }

  await app.listen({ port, host: address }).catch((error) => {
    if (!hasCode(error, "EADDRINUSE")) throw error;
    throw new HeddleError("Unavailable", `Port ${port} is in use. Pass another with --port.`);
  });

  async function close(): Promise<void> {
    const deadline = setTimeout(() => app.server.closeAllConnections(), STOP_GRACE_MS);
    // Node closes only the connections that are idle now, and would keep those that become idle later.
    const sweep = setInterval(() => app.server.closeIdleConnections(), 20);
    await app.close().finally(() => {
      clearTimeout(deadline);
      clearInterval(sweep);
    });
  }

  try {
    const first = options.statusOnly ? undefined : await issueFirstLink(host);
    log.info({ url: url() }, "Listening");
    return { url: url(), firstLink: first && linkAt(url(), first.secret), close };
  } catch (error) {
    await close();
    throw error;
  }
}
