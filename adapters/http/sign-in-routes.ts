import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { parseArgument } from "../../domain/kernel/parse-argument.ts";
import type { Host } from "../../services/kernel/host.ts";
import { redeemLink } from "../../services/kernel/sign-in/sessions.ts";
import { LINK_PATH } from "./address.ts";
import { type Authenticator, PUBLIC } from "./authenticator.ts";
import type { Log } from "./log.ts";
import { SIGN_OUT_PATH } from "./protocol.ts";

export function signInRoutes(app: FastifyInstance, host: Host, authenticator: Authenticator, log: Log): void {
  app.get(LINK_PATH, PUBLIC, async (request, reply) => {
    const { code } = parseArgument(z.object({ code: z.string() }), request.query, "The link");
    const link = await authenticator.prove(request, code, "link");
    const session = await redeemLink(host, link);
    log.info({ actor: link.user, by: "link" }, "Signed in");
    return authenticator.setSession(reply, session).redirect("/", 303);
  });

  app.post(SIGN_OUT_PATH, async (request, reply) => {
    const { credential, origin } = request.caller;
    if (credential.purpose === "session") await host.credentials.end(credential.id, "Revoke", origin);
    return reply
      .clearCookie(authenticator.cookieName(request, "session"), authenticator.cookieOptions)
      .code(204)
      .send();
  });
}
