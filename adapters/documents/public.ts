// What a module may import of the documents group. "heddle/module" exports it to users.

// Documents and packs.
export { placesOf } from "../../domain/documents/document/location.ts";
export { foldedText } from "../../domain/documents/document/words.ts";
// Models on other machines.
export { fits as fitsResidency } from "../../domain/documents/models/residency.ts";
export type { DocumentView } from "../../services/documents/reading/documents.ts";
export { packAt } from "./ingestion/commands.ts";
export { loadPack, shippedPacks } from "./models/packs.ts";
export { modelRouterModule } from "./models/router-module.ts";
export { documentsModule } from "./reading/module.ts";
export { streamChat, withoutThoughts } from "./remote-models/chat.ts";
export { EndpointError, post } from "./remote-models/endpoint.ts";
export { endpointShape } from "./remote-models/settings.ts";
