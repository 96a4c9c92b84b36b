import { readSetting } from "../kernel/setting.ts";
import { DEFAULT_ADDRESS, DEFAULT_PORT, PORT, PUBLIC_URL } from "./settings.ts";

export const LINK_PATH = "/auth/link";
export const OIDC_PATH = "/auth/oidc";

/** Heddle's registration with an OpenID Connect provider. Register `/auth/oidc/callback` as its redirect URI. */
export type OidcOptions = Readonly<{ issuer: string; clientId: string; clientSecret?: string | undefined }>;

/** The URL that a host would have if it were started in this environment. */
export const expectedUrl = (): string =>
  readSetting(PUBLIC_URL) ?? `http://${DEFAULT_ADDRESS}:${readSetting(PORT) ?? DEFAULT_PORT}`;

export const linkAt = (url: string, secret: string): string => `${new URL(LINK_PATH, url)}?code=${secret}`;
