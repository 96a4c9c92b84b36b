import type { FastifyInstance } from "fastify";
import type { Connection } from "../../../domain/extensions/github/connection.ts";
import { noticeOf, payloadSchema } from "../../../domain/extensions/github/notice.ts";
import { connectionsIn } from "../../../services/extensions/github/connections.ts";
import { receive } from "../../../services/extensions/github/inbox.ts";
import { derivedId, HeddleError, type Mesh, parseArgument, readSecret } from "../../kernel/public.ts";

export const WEBHOOK_PATH = "/webhooks/github";
const SIGNATURE = "x-hub-signature-256";
/** GitHub sends nothing larger. */
const PAYLOAD_BYTES_MAX = 25 * 1024 * 1024;

const refusal = () =>
  new HeddleError("Unauthenticated", "The delivery is not signed with the secret of a connected repository.");

/** Returns the connections whose secret signed the body. The body is not parsed until this has succeeded. */
async function signersOf(body: string, signature: string, connections: readonly Connection[]) {
  const { verify } = await import("@octokit/webhooks-methods");
  const matching = new Set<string>();
  let isAnyUnread = false;
  for (const reference of new Set(connections.map(({ webhookSecret }) => webhookSecret))) {
    // One repository's missing secret must not block deliveries for the others.
    const secret = await readSecret(reference).catch(() => undefined);
    isAnyUnread ||= secret === undefined;
    if (secret && (await verify(secret, body, signature))) matching.add(reference);
  }
  if (matching.size > 0) return connections.filter(({ webhookSecret }) => matching.has(webhookSecret));
  throw isAnyUnread ? new HeddleError("Unavailable", "A webhook's secret is not set on this host.") : refusal();
}

/** GitHub sends form-encoded payloads unless the webhook is set to JSON. */
function payloadIn(body: string, contentType = ""): unknown {
  try {
    return JSON.parse(contentType.includes("urlencoded") ? (new URLSearchParams(body).get("payload") ?? "") : body);
  } catch {
    throw new HeddleError("InvalidArgument", "The payload is not JSON.");
  }
}

/**
 * `triage` is the service's mesh. Register this as a plugin, so that its raw body parser does not affect other routes.
 */
export const webhookRoutes = (triage: Mesh, now: () => number) => async (app: FastifyInstance) => {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_, body, done) => done(null, body));
  app.post<{ Body: Buffer | undefined }>(
    WEBHOOK_PATH,
    {
      config: { isPublic: true },
      bodyLimit: PAYLOAD_BYTES_MAX,
      async onRequest({ headers }) {
        if (!headers[SIGNATURE] || (await connectionsIn(triage)).length === 0) throw refusal();
      },
    },
    async ({ headers, body: bytes }, reply) => {
      const [body, signature] = [bytes?.toString(), `${headers[SIGNATURE]}`];
      if (!body) throw refusal();
      const signers = await signersOf(body, signature, await connectionsIn(triage));
      const payload = parseArgument(payloadSchema, payloadIn(body, headers["content-type"]), "The payload");
      const [repository, notice] = [payload.repository?.full_name.toLowerCase(), noticeOf(payload)];
      // An app receives events for all its repositories, but a secret is valid only for the repositories that use it.
      if (!repository || !notice || !signers.some((one) => one.repository === repository))
        return reply.code(204).send();
      await receive(triage, derivedId(`${headers["x-github-delivery"]}`, signature), repository, notice, now());
      return reply.code(202).send();
    },
  );
};
