import type { FastifyInstance } from "fastify";
import * as oidc from "openid-client";
import { HeddleError, messageOf } from "../../domain/kernel/errors.ts";
import type { Host } from "../../services/kernel/host.ts";
import { type Person, userFor } from "../../services/kernel/sign-in/accounts.ts";
import { startSession } from "../../services/kernel/sign-in/sessions.ts";
import { OIDC_PATH, type OidcOptions } from "./address.ts";
import { type Authenticator, PUBLIC } from "./authenticator.ts";
import type { Log } from "./log.ts";

type Parts = Readonly<{ host: Host; authenticator: Authenticator; log: Log; url: () => string }>;

const CALLBACK_PATH = `${OIDC_PATH}/callback`;
const SIGN_IN_SECONDS_MAX = 600;

const textOf = (claim: unknown): string | undefined => (typeof claim === "string" ? claim : undefined);

export async function discover({ issuer, clientId, clientSecret }: OidcOptions): Promise<oidc.Configuration> {
  const url = new URL(issuer);
  const isLoopback = ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  const authentication = clientSecret ? oidc.ClientSecretBasic(clientSecret) : oidc.None();
  try {
    const execute = isLoopback ? [oidc.allowInsecureRequests] : [];
    return await oidc.discovery(url, clientId, undefined, authentication, { execute });
  } catch (error) {
    throw new HeddleError("Unavailable", `The identity provider cannot be reached: ${messageOf(error)}`);
  }
}

/** Group and role claims are ignored, because rights come only from grants. */
async function personOf(provider: oidc.Configuration, callback: URL, checks: oidc.AuthorizationCodeGrantChecks) {
  const tokens = await oidc.authorizationCodeGrant(provider, callback, checks);
  const identity = tokens.claims();
  if (!identity) throw new Error("it sent no ID token");
  const isThin = identity.email === undefined && provider.serverMetadata().userinfo_endpoint;
  const claims = isThin ? await oidc.fetchUserInfo(provider, tokens.access_token, identity.sub) : identity;
  return {
    issuer: identity.iss,
    subject: identity.sub,
    name: textOf(claims.name) ?? textOf(claims.preferred_username),
    verifiedEmail: claims.email_verified === true ? textOf(claims.email) : undefined,
  } satisfies Person;
}

/**
 * Adds the authorization code flow with PKCE. A cookie keeps the verifier, state and nonce between its two requests.
 */
export function oidcRoutes(app: FastifyInstance, options: OidcOptions, { host, authenticator, log, url }: Parts): void {
  // A provider that is down must not keep the host from starting.
  let discovered: oidc.Configuration | undefined;
  const provider = async () => (discovered ??= await discover(options));

  app.get(OIDC_PATH, PUBLIC, async (request, reply) => {
    const [verifier, state, nonce] = [oidc.randomPKCECodeVerifier(), oidc.randomState(), oidc.randomNonce()];
    const target = oidc.buildAuthorizationUrl(await provider(), {
      redirect_uri: new URL(CALLBACK_PATH, url()).href,
      scope: "openid profile email",
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    });
    const cookie = { ...authenticator.cookieOptions, sameSite: "lax", maxAge: SIGN_IN_SECONDS_MAX } as const;
    return reply
      .setCookie(authenticator.cookieName(request, "sign_in"), [verifier, state, nonce].join("."), cookie)
      .redirect(target.href, 303);
  });

  app.get(CALLBACK_PATH, PUBLIC, async (request, reply) => {
    const cookie = authenticator.cookieName(request, "sign_in");
    const [pkceCodeVerifier, expectedState, expectedNonce] = request.cookies[cookie]?.split(".") ?? [];
    if (!pkceCodeVerifier || !expectedState || !expectedNonce) {
      throw new HeddleError(
        "Unauthenticated",
        "This sign-in did not begin in this browser, or took too long. Sign in again.",
      );
    }
    const checks = { pkceCodeVerifier, expectedState, expectedNonce };
    const person = await personOf(await provider(), new URL(request.url, url()), checks).catch((error) => {
      throw new HeddleError(
        "Unauthenticated",
        `The identity provider did not confirm your sign-in: ${messageOf(error)}`,
      );
    });
    const user = await userFor(host, person);
    const session = await startSession(host, user);
    log.info({ actor: user, by: "oidc" }, "Signed in");
    return authenticator.setSession(reply.clearCookie(cookie, authenticator.cookieOptions), session).redirect("/", 303);
  });
}
