import { hash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { BlockList, isIPv6 } from "node:net";
import { isAbsolute } from "node:path";
import { json } from "node:stream/consumers";
import { HeddleError, hasCode, messageOf } from "../../../../domain/kernel/errors.ts";
import type { Models } from "../../../../services/documents/ports/models.ts";
import { readSecret } from "../../../kernel/secrets.ts";
import { BAD_PACK, calls, type Gives, isMethod, type Method, type Takes, versionOf } from "./protocol.ts";

export type ServiceOptions = Readonly<{
  host: string;
  port: number;
  /** A reference to the secret that callers must send. */
  token: string | undefined;
  /** The folders of the packs that it offers beside Heddle's own. */
  packs: readonly string[];
}>;

type Reply = readonly [status: number, body: string];
type Handlers = { [Name in Method]: (given: Takes<Name>) => Promise<Gives<Name>> };

/** Enough for the longest text that is extracted, in any script. */
const BODY_BYTES_MAX = 128 * 2 ** 20;

function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return host === "localhost" || loopback.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}

function handlersOf(models: Models, packs: readonly string[]): Handlers {
  const offered = (pack: string): string => {
    if (!isAbsolute(pack) || packs.includes(pack)) return pack;
    throw new HeddleError("InvalidArgument", `The model service does not offer ${pack}. Start it with --pack ${pack}`);
  };
  return {
    prepare: ({ pack }) => models.prepare(offered(pack), () => {}),
    embed: ({ texts }) => models.embed(texts),
    embedQuery: ({ query }) => models.embedQuery(query),
    label: ({ text, pack, names }) => models.label(text, offered(pack), names),
    describePicture: ({ jpeg, pack }) => models.describePicture(jpeg, offered(pack)),
  };
}

async function perform<Name extends Method>(handlers: Handlers, method: Name, body: unknown): Promise<Reply> {
  const { takes, gives } = calls[method];
  const given = takes.safeParse(body);
  if (!given.success) return [400, `The request's body does not hold valid arguments for ${method}.`];
  return [200, JSON.stringify(gives.encode(await handlers[method](given.data)))];
}

/** Offers the models to other hosts. It stores and logs nothing of what they send. */
export async function serveModels(models: Models, { host, port, token, packs }: ServiceOptions) {
  if (token === undefined && !isLoopback(host)) {
    throw new HeddleError("InvalidArgument", `Other machines can reach ${host}, so give a token: --token env:NAME`);
  }
  if (token !== undefined) await readSecret(token);
  const handlers = handlersOf(models, packs);

  async function isAllowed({ authorization = "", origin }: IncomingMessage["headers"]): Promise<boolean> {
    // A web page on this machine can reach loopback too, but its browser always sends an Origin header.
    if (token === undefined) return origin === undefined;
    const digestOf = (text: string) => hash("sha256", text, "buffer");
    return timingSafeEqual(digestOf(authorization), digestOf(`Bearer ${await readSecret(token)}`));
  }

  async function reply(request: IncomingMessage): Promise<Reply> {
    if (request.url === "/health") return [200, '{"ok":true}'];
    if (!(await isAllowed(request.headers))) return [401, "Give this service's token as the model's apiKey."];
    const [, version, method = ""] = request.url?.split("/") ?? [];
    if (request.method !== "POST" || version !== versionOf(models.embeddingModel) || !isMethod(method)) {
      return [404, `This service runs ${models.embeddingModel}. Use the same version of Heddle on both sides.`];
    }
    if (!(Number(request.headers["content-length"]) <= BODY_BYTES_MAX)) {
      return [413, `A request must state its length, which is at most ${BODY_BYTES_MAX} bytes.`];
    }
    return perform(handlers, method, await json(request).catch(() => undefined));
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await reply(request).catch(
      (error): Reply => [hasCode(error, "InvalidArgument") ? BAD_PACK : 500, messageOf(error)],
    );
    response.writeHead(status, { "content-type": status === 200 ? "application/json" : "text/plain" }).end(body);
  });
  await once(server.listen(port, host), "listening");
  const address = server.address();
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${typeof address === "object" ? address?.port : port}`,
    close: () => void server.close().closeAllConnections(),
  };
}
