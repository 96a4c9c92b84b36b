import { z } from "zod";
import type { Served } from "../../services/kernel/modules/api.ts";
import { packageVersion } from "../kernel/package-files.ts";
import { STATUSES } from "./problem.ts";
import { BATCH_PATH, batchSchema, idempotencyKey, LIVE_PATH, subscriptionsSchema } from "./protocol.ts";

function schemaOf(type: z.ZodType) {
  const { $schema: _, ...schema } = z.toJSONSchema(type, { io: "input", unrepresentable: "any" });
  return schema;
}

const problem = z.object({
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(STATUSES)),
  detail: z.string(),
  permission: z.string().optional(),
  path: z.string().optional(),
  reason: z.string().optional().describe("The code with which an aggregate has refused a command."),
});

const content = (mediaType: string, type: z.ZodType) => ({ content: { [mediaType]: { schema: schemaOf(type) } } });
const bodyOf = (type: z.ZodType) => ({ required: true, ...content("application/json", type) });
const refusal = { default: { $ref: "#/components/responses/Problem" } };

const events = (value: z.ZodType = z.unknown()) => ({
  200: {
    description: "Server-sent events. The data of each event is a JSON object with `value`, `problem` or `done`.",
    ...content("text/event-stream", z.object({ id: z.int(), value, problem: z.object(), done: z.boolean() }).partial()),
  },
});

function successOf({ kind, output }: Served) {
  if (kind === "live") return events(output);
  if (kind === "download")
    return { 200: { description: "An attachment.", content: { "application/octet-stream": {} } } };
  return output
    ? { 200: { description: "The answer.", ...content("application/json", output) } }
    : { 204: { description: "Done." } };
}

function requestOf({ kind, verb, input }: Served) {
  if (verb !== "GET") {
    const key = { name: "Idempotency-Key", in: "header", schema: schemaOf(idempotencyKey) };
    return { parameters: kind === "call" ? [key] : [], requestBody: bodyOf(input) };
  }
  const { properties = {}, required = [] } = schemaOf(input);
  const parameters = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  return { parameters };
}

const transport = (
  operationId: string,
  summary: string,
  body: z.ZodType,
  success: object,
  parameters: object[] = [],
) => ({
  post: {
    operationId,
    summary,
    tags: ["transport"],
    parameters,
    requestBody: bodyOf(body),
    responses: { ...success, ...refusal },
  },
});

const status = (summary: string, security?: []) => ({
  get: { summary, tags: ["host"], security, responses: { 200: { description: "The answer." }, ...refusal } },
});

export function openApiDocument(operations: ReadonlyMap<string, Served>): object {
  const paths: Record<string, object> = {
    "/health": status("Report whether the host is live, and whether it is ready", []),
    "/health/live": status("Check that the host's process is responding", []),
    "/health/ready": status("Check that the event log and the read models respond, and return 503 if they do not", []),
    "/metrics": status("Read metrics in the Prometheus text format"),
    [BATCH_PATH]: transport(
      "batch",
      "Make several calls in one request, and receive each result as soon as it is ready",
      batchSchema,
      events(),
    ),
    [LIVE_PATH]: transport("live", "Open one connection for many subscriptions", subscriptionsSchema, events()),
    [`${LIVE_PATH}/{channel}`]: transport(
      "live.change",
      "Change the subscriptions of the connection whose first event named this channel",
      subscriptionsSchema,
      { 204: { description: "Done." } },
      [{ name: "channel", in: "path", required: true, schema: { type: "string" } }],
    ),
  };
  for (const [name, operation] of operations) {
    const { path, verb, summary } = operation;
    const responses = { ...successOf(operation), ...refusal };
    const described = { operationId: name, summary, tags: name.split(".", 1), ...requestOf(operation), responses };
    paths[path] = { ...paths[path], [verb.toLowerCase()]: described };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Heddle", version: packageVersion() },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Problem: { description: "A refusal or a failure.", ...content("application/problem+json", problem) },
      },
    },
  };
}
