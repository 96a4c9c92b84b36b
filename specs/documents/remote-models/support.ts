import { createRemoteModel } from "../../../adapters/documents/remote-models/remote-models.ts";
import { parseRemoteModels } from "../../../adapters/documents/remote-models/settings.ts";

/** Wraps these models in one remote model, as a host would. */
export const withRemote = (models: any, settings: any) =>
  createRemoteModel(parseRemoteModels({ remote: settings }, undefined)[0]).over(models, (request) =>
    request(undefined),
  );

export const ROLES = { patient: "Is treated.", doctor: "Treats the patient." };

/** Heads that find these persons, and take each for a patient with this confidence. */
export const headsFinding = (confidences: Record<string, number>) => ({
  prepare: async () => ({ roles: ROLES }),
  label: async (text: string) => ({
    model: "heads",
    persons: Object.entries(confidences).map(([name, roleConfidence]) => {
      const start = text.indexOf(name);
      return { name, role: "patient", roleConfidence, confidence: 1, spans: [[start, start + name.length]] };
    }),
  }),
});
