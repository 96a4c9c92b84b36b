import pLimit from "p-limit";
import { z } from "zod";
import { type Section, splitSections } from "../../../domain/documents/labelling/sections.ts";
import type { EntityKind } from "../../../domain/documents/labelling/spans.ts";
import { locateNames } from "../../../domain/documents/models/grounding.ts";
import { type Adapter, REQUESTS_AT_ONCE } from "./adapter.ts";
import { post } from "./endpoint.ts";
import type { SettingsOf } from "./settings.ts";

/** GLiNER reads 384 words and marks, and silently drops the rest. */
const SECTION_LENGTH_MAX = 1_000;

const KINDS = new Map<string, EntityKind>([
  ["person", "person"],
  ["organization", "organisation"],
  ["address", "address"],
]);

const answerSchema = z.object({
  entities: z.array(
    z.object({ text: z.string(), label: z.string(), start: z.number().default(0), score: z.number().min(0).max(1) }),
  ),
});

/** The protocol of `python -m gliner.serve`. The service finds the names, and the heads still give them their roles. */
export function ner(settings: SettingsOf<"ner">): Adapter {
  const namesIn = (section: Section, signal: AbortSignal | undefined) =>
    post(settings, {
      path: "",
      body: JSON.stringify({ text: section.text, labels: [...KINDS.keys()] }),
      signal,
      async read(response) {
        const claims = answerSchema.parse(await response.json()).entities.flatMap(({ text, label, start, score }) => {
          const kind = KINDS.get(label);
          return kind ? [{ kind, name: text, near: start, confidence: score }] : [];
        });
        return locateNames(section, claims);
      },
    });

  return {
    check: async (signal) => void (await namesIn({ text: "test", offset: 0 }, signal)),
    over: (models, { ask }) => ({
      ...models,
      async label(text, pack) {
        const names = await pLimit(REQUESTS_AT_ONCE).map(splitSections(text, SECTION_LENGTH_MAX), (section) =>
          ask((signal) => namesIn(section, signal)),
        );
        const labels = await models.label(text, pack, names.flat());
        return { ...labels, model: `${labels.model}+${settings.name}` };
      },
    }),
  };
}
