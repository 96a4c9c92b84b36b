import { storageBinding } from "../../../domain/documents/binding/binding.ts";
import { document } from "../../../domain/documents/document/document.ts";
import { documents } from "../../../projections/documents/documents.ts";
import { erasures } from "../../../projections/documents/erasures.ts";
import { labels } from "../../../projections/documents/labels.ts";
import { parts } from "../../../projections/documents/parts.ts";
import { places } from "../../../projections/documents/places.ts";
import { DocumentAccess } from "../../../services/documents/access/document-access.ts";
import { checkPlace } from "../../../services/documents/ingestion/check-place.ts";
import { contentReader } from "../../../services/documents/reading/content.ts";
import { defineModule } from "../../../services/kernel/modules/module.ts";
import { storesModule } from "../storage/module.ts";

/** Documents as they are stored: their events, content and read models, and the rights that follow from their places. */
export const contentModule = defineModule({
  name: "document-content",
  needs: [storesModule],
  kinds: [document, storageBinding],
  readModels: [documents, erasures, places, labels, parts],
  start(kernel) {
    const documentAccess = new DocumentAccess(kernel, (origin, scope) => checkPlace(kernel, origin, scope));
    return { provides: { documentAccess, readContent: contentReader(kernel.log) }, placeRights: documentAccess };
  },
});
