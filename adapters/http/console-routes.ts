import { existsSync } from "node:fs";
import { join } from "node:path";
import staticFiles from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { PUBLIC } from "./authenticator.ts";

const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

/** Serves the console's files, which hold no data. Any other address gets index.html, and the console routes it. */
export async function consoleRoutes(app: FastifyInstance, folder: string): Promise<void> {
  await app.register(staticFiles, { root: folder, serve: false });
  const isFile = (name: string) => /^[\w-]+(?:[./][\w-]+)*\.\w+$/.test(name) && existsSync(join(folder, name));

  app.get<{ Params: { "*": string } }>("/*", PUBLIC, async ({ params: { "*": name } }, reply) => {
    const file = isFile(name) ? name : "index.html";
    if (/^(?:api|auth)\//.test(name) || !isFile(file)) {
      throw new HeddleError("NodeNotFound", "There is nothing at this address. The API is described at /openapi.json.");
    }
    return reply.header("content-security-policy", PAGE_POLICY).sendFile(file);
  });
}
