import type { Remedy, Settings, Source } from "./settings.ts";
import { ADDRESS_FAULTS } from "./symptom.ts";

const SETTING_OF = { pods: "kubernetes", health: "health", ingress: "ingress", logs: "loki" } as const;

/** The characters that the mask leaves in a log's signature. */
const UNMASKED = /^(?:in:|[\p{L} *_'’.$<>()-])+$/u;

function whyNoFaultContains(source: Source, text: string): string | undefined {
  if (source === "pods") return /^\w+$/.test(text) ? undefined : "a pod's fault is one word, such as OOMKilled";
  if (source === "logs")
    return UNMASKED.test(text) ? undefined : "a signature has only plain words, and * for the rest";
  const faults = Object.values(ADDRESS_FAULTS[source]);
  if (faults.some((fault) => fault.includes(text.toLowerCase()))) return undefined;
  return `the faults of ${source} are "${faults.join('", "')}"`;
}

function whyNeverApplied({ when: { source, where, contains } }: Remedy, settings: Settings): string | undefined {
  if (!settings[SETTING_OF[source]]) return `its source needs the setting ${SETTING_OF[source]}`;
  if (source in ADDRESS_FAULTS && (where ?? source) !== source) return `${source} has no "where"`;
  return whyNoFaultContains(source, contains);
}

/**
 * Describes a setting that could never take effect, if there is one. This check is not in the schema, because the
 * schema must also accept stored settings.
 */
export function settingsFault(settings: Settings): string | undefined {
  const { health, ingress, loki, remedies } = settings;
  if (loki?.user && !loki.token) return "loki.user needs loki.token, which is its password.";
  if ([health, ingress, loki].some((endpoint) => endpoint?.ca && /^http:/i.test(endpoint.url)))
    return "The setting ca needs an https address.";
  for (const [name, remedy] of Object.entries(remedies)) {
    const why = whyNeverApplied(remedy, settings);
    if (why) return `The remedy ${name} could never be applied: ${why}.`;
  }
  return undefined;
}
