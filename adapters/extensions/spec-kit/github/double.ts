import { createVerify } from "node:crypto";
import fastify, { type FastifyInstance, type FastifyReply } from "fastify";
import { z } from "zod";
import { answerGraphql } from "./graphql.ts";
import { refusal, restRoutes } from "./rest.ts";
import { World } from "./world.ts";

/** A scripted model replies with the first line whose `when` appears in the prompt. */
export type Line = Readonly<{ model: string; when?: string; says: unknown }>;

type Limit = Readonly<{ kind: "primary" | "secondary" | "graphql"; seconds: number }>;

const chatSchema = z.object({ model: z.string(), stream: z.boolean().optional(), messages: z.unknown() });
const USAGE = { prompt_tokens: 900, completion_tokens: 100 };

/** A local server that imitates GitHub's documented API for one repository, and also serves scripted models. */
export class GitHubDouble extends World {
  url = "";
  script: readonly Line[] = [];
  /** The messages of the latest request to a model. */
  lastPrompt: unknown;
  /** While this is set, the API responds with a rate limit. */
  limit: Limit | undefined;
  /** The public key of an app that is installed. */
  appKey = "";
  readonly #app = fastify({ forceCloseConnections: true });
  #toLose: string | undefined;

  async start(): Promise<this> {
    const app = this.#app;
    app.setErrorHandler((error: Error & { statusCode?: number }, _, reply) =>
      reply.code(error instanceof z.ZodError ? 422 : (error.statusCode ?? 500)).send({ message: error.message }),
    );
    await app.register(async (api) => this.#apiRoutes(api));
    await app.register(async (git) => this.#gitRoutes(git));
    app.post("/app/installations/:id/access_tokens", async ({ headers }, reply) => {
      const [head, claims, signature = ""] = headers.authorization?.replace(/^bearer /i, "").split(".") ?? [];
      if (!createVerify("RSA-SHA256").update(`${head}.${claims}`).verify(this.appKey, signature, "base64url")) {
        throw refusal(401, "A JSON web token could not be decoded");
      }
      return reply.code(201).send({ token: this.token, expires_at: new Date(Date.now() + 3_600_000).toISOString() });
    });
    app.post("/v1/chat/completions", ({ body }, reply) => this.#chat(chatSchema.parse(body), reply));
    this.url = await app.listen({ port: 0, host: "127.0.0.1" });
    return this;
  }

  stop(): Promise<void> {
    return this.#app.close();
  }

  setScript(script: readonly Line[]): void {
    this.script = script;
  }

  /** The next action that starts with these words takes effect, but its response is never sent. */
  loseAnswerTo(action: string): void {
    this.#toLose = action;
  }

  readonly #acted = async (action: string): Promise<void> => {
    this.actions.push(action);
    if (this.#toLose === undefined || !action.startsWith(this.#toLose)) return;
    this.#toLose = undefined;
    await new Promise(() => {});
  };

  #apiRoutes(api: FastifyInstance): void {
    api.addHook("onRequest", async ({ headers, url }, reply) => {
      if (headers.authorization?.split(" ")[1] !== this.token) throw refusal(401, "Bad credentials");
      const { kind, seconds = 0 } = this.limit ?? {};
      if (!kind || (kind === "graphql" && url !== "/graphql")) return;
      if (kind === "secondary") {
        reply.header("retry-after", seconds);
        throw refusal(429, "You have exceeded a secondary rate limit.");
      }
      const now = new Date().toUTCString();
      reply.headers({ date: now, "x-ratelimit-remaining": 0, "x-ratelimit-reset": Date.parse(now) / 1_000 + seconds });
      if (kind === "primary") throw refusal(403, "API rate limit exceeded");
      await reply.send({ errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }] });
    });
    restRoutes(api, this, this.#acted);
    api.post("/graphql", ({ body }) => answerGraphql(this, this.#acted, body));
  }

  #gitRoutes(git: FastifyInstance): void {
    git.addContentTypeParser("*", (_request, _body, done) => done(null));
    git.all<{ Params: { "*": string } }>(`/${this.name}.git/*`, async ({ headers, raw, params }, reply) => {
      if (headers.authorization !== `Basic ${btoa(`x-access-token:${this.token}`)}`)
        throw refusal(401, "Bad credentials");
      const { type, body } = await this.git.serve(raw, params["*"]);
      if (params["*"] === "git-receive-pack") for (const _ of this.notePushes()) await this.#acted("push");
      return reply.type(type).send(body);
    });
  }

  async #chat({ model, stream, messages }: z.output<typeof chatSchema>, reply: FastifyReply): Promise<unknown> {
    this.lastPrompt = messages;
    const line = this.script.find((one) => one.model === model && JSON.stringify(messages).includes(one.when ?? ""));
    if (!line) throw refusal(503, `The script has no line for ${model}.`);
    await this.#acted(`ask ${model}`);
    const said = { role: "assistant", content: JSON.stringify(line.says) };
    if (!stream) return { model, usage: USAGE, choices: [{ message: said, finish_reason: "stop" }] };
    const chunks = [
      { model, choices: [{ delta: said, finish_reason: "stop" }] },
      { choices: [], usage: USAGE },
    ];
    return reply
      .type("text/event-stream")
      .send(`${chunks.map((one) => `data: ${JSON.stringify(one)}\n\n`).join("")}data: [DONE]\n\n`);
  }
}
