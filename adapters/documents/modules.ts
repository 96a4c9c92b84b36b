export { contentModule } from "./content/module.ts";
export { storageModule } from "./ingestion/module.ts";
export { labelsModule } from "./labels/module.ts";
export { modelsModule } from "./models/module.ts";
export { modelRouterModule } from "./models/router-module.ts";
export { documentsModule } from "./reading/module.ts";
export { storesModule } from "./storage/module.ts";
export { taxonomyModule } from "./taxonomy/module.ts";
