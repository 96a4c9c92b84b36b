import pLimit from "p-limit";
import pRetry from "p-retry";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import type { Ask, RemoteModel } from "../../../services/documents/ports/models.ts";
import { type Adapter, REQUESTS_AT_ONCE } from "./adapter.ts";
import { embeddings } from "./embeddings.ts";
import { EndpointError } from "./endpoint.ts";
import { ner } from "./ner.ts";
import { roles } from "./roles.ts";
import { serviceClient } from "./service/client.ts";
import type { Settings } from "./settings.ts";
import { vision } from "./vision.ts";

function adapterFor(settings: Settings): Adapter {
  switch (settings.kind) {
    case "heddle":
      return serviceClient(settings);
    case "embeddings":
      return embeddings(settings);
    case "ner":
      return ner(settings);
    case "chat":
      return roles(settings);
    case "vision":
      return vision(settings);
  }
}

const isBusy = (error: unknown): boolean => error instanceof EndpointError && [429, 503].includes(error.status ?? 0);

/** Retries briefly, since a server that is busy for a moment is not down. */
const withRetries =
  (ask: Ask): Ask =>
  (request) =>
    ask((signal) => pRetry(() => request(signal), { retries: 2, minTimeout: 250, shouldRetry: isBusy, signal }));

export function createRemoteModel(settings: Settings): RemoteModel {
  const { name, kind, region } = settings;
  const adapter = adapterFor(settings);
  const inTurn = pLimit(REQUESTS_AT_ONCE);
  return {
    name,
    kind,
    region,
    over(models, ask) {
      const askNow = withRetries(ask);
      return adapter.over(models, { askNow, ask: (request) => inTurn(() => askNow(request)) });
    },
    check: (signal) =>
      adapter.check(signal).catch((error) => {
        throw error instanceof EndpointError ? new HeddleError("Unavailable", error.inFull) : error;
      }),
  };
}
