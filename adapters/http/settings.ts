import type { Setting } from "../kernel/setting.ts";

export const DEFAULT_ADDRESS = "127.0.0.1";
export const DEFAULT_PORT = 7337;
export const DEFAULT_ROLE = "both";
export const DEFAULT_LOG_LEVEL = "info";

export const PORT: Setting = {
  name: "HEDDLE_PORT",
  topic: "Serving",
  meaning: "The port to listen on; 0 picks a free port.",
  default: `\`${DEFAULT_PORT}\``,
  flag: "--port",
};

export const ADDRESS: Setting = {
  name: "HEDDLE_ADDRESS",
  topic: "Serving",
  meaning: "The address to listen on; 0.0.0.0 accepts other machines.",
  details: "Heddle speaks plain HTTP, so put a TLS proxy in front of it.",
  default: `\`${DEFAULT_ADDRESS}\``,
  flag: "--address",
};

export const PUBLIC_URL: Setting = {
  name: "HEDDLE_PUBLIC_URL",
  topic: "Serving",
  meaning: "The URL that users open, if it has a host name or goes through a proxy.",
  details:
    "The host refuses a request that is not addressed to this name, `localhost` or an IP address. With `https`, " +
    "cookies are `Secure`.",
  flag: "--public-url",
};

export const TRUST_PROXY: Setting = {
  name: "HEDDLE_TRUST_PROXY",
  topic: "Serving",
  meaning: "The proxies whose X-Forwarded-For header is trusted, separated by commas.",
  flag: "--trust-proxy",
};

export const ROLE: Setting = {
  name: "HEDDLE_ROLE",
  topic: "Serving",
  meaning: "This host's role in a cluster: api runs no jobs, and worker serves only /health and /metrics.",
  details: "See [roles](../cluster.md#roles).",
  default: `\`${DEFAULT_ROLE}\``,
  flag: "--role",
};

export const LOG_LEVEL: Setting = {
  name: "HEDDLE_LOG_LEVEL",
  topic: "Serving",
  meaning: "How much the host logs to stderr: `debug`, `info`, `warn`, `error` or `silent`.",
  details: "At `debug` it logs every call.",
  default: `\`${DEFAULT_LOG_LEVEL}\``,
};

// These three have no flags, since anyone on a machine can read a command line.

export const OIDC_ISSUER: Setting = {
  name: "HEDDLE_OIDC_ISSUER",
  topic: "Serving",
  meaning: "The URL of the [OpenID Connect](../http.md#openid-connect) provider through which users sign in.",
  default: "users sign in with one-time links and tokens",
};

export const OIDC_CLIENT_ID: Setting = {
  name: "HEDDLE_OIDC_CLIENT_ID",
  topic: "Serving",
  meaning: "Heddle's client id at the OpenID Connect provider.",
  details: "Set it together with `HEDDLE_OIDC_ISSUER`.",
};

export const OIDC_CLIENT_SECRET: Setting = {
  name: "HEDDLE_OIDC_CLIENT_SECRET",
  topic: "Serving",
  meaning: "Heddle's client secret at the OpenID Connect provider.",
  details: "A public client has none.",
};
