import { LRUCache } from "lru-cache";
import type { Response } from "undici";
import { captionOf } from "../../../../domain/documents/document/picture.ts";
import { grounded } from "../../../../domain/documents/models/grounding.ts";
import { HeddleError } from "../../../../domain/kernel/errors.ts";
import { embeddingModel, modelId } from "../../models/catalogue.ts";
import type { Adapter } from "../adapter.ts";
import { EndpointError, post } from "../endpoint.ts";
import type { SettingsOf } from "../settings.ts";
import { BAD_PACK, calls, type Gives, type Method, type Takes, versionOf } from "./protocol.ts";

/** A long document is labelled in one call, so the timeout grows by a millisecond for each character. */
const MS_PER_CHARACTER = 1;

/** The models of `heddle models serve`, in place of this host's own. Their results are the same. */
export function serviceClient(settings: SettingsOf<"heddle">): Adapter {
  const model = modelId(embeddingModel);
  const rolesByVersion = new LRUCache<string, readonly string[]>({ max: 100 });

  const call =
    <Name extends Method>(method: Name, given: Takes<Name>) =>
    (signal: AbortSignal | undefined): Promise<Gives<Name>> => {
      const body = JSON.stringify(calls[method].takes.encode(given));
      const endpoint = { ...settings, timeoutMs: settings.timeoutMs + MS_PER_CHARACTER * body.length };
      const read = async (response: Response) => calls[method].gives.parse(await response.json());
      return post(endpoint, { path: `${versionOf(model)}/${method}`, body, signal, read }).catch((error) => {
        const isBadPack = error instanceof EndpointError && error.status === BAD_PACK;
        throw isBadPack ? new HeddleError("InvalidArgument", error.detail) : error;
      });
    };

  return {
    check: async (signal) => void (await call("embedQuery", { query: "test" })(signal)),
    // No method is inherited from the local models, so none of them can be loaded by mistake.
    over: (local, { ask, askNow }) => ({
      embeddingModel: model,
      prepare: (pack) => askNow(call("prepare", { pack })),
      embed: (texts) => ask(call("embed", { texts })),
      embedQuery: (query) => askNow(call("embedQuery", { query })),
      async label(text, pack, names) {
        const labels = await ask(call("label", { text, pack, names }));
        const roles = rolesByVersion.get(labels.model) ?? Object.keys((await ask(call("prepare", { pack }))).roles);
        rolesByVersion.set(labels.model, roles);
        return grounded(labels, text, roles);
      },
      async describePicture(jpeg, pack) {
        const picture = await ask(call("describePicture", { jpeg, pack }));
        return { ...picture, caption: captionOf(picture.caption) };
      },
      close: local.close,
    }),
  };
}
