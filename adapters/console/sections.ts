// The console's part of the composition root.

export { sections as documents } from "./documents/sections.ts";
export { sections as extensions } from "./extensions/sections.ts";
export { sections as kernel } from "./kernel/sections.ts";
export { sections as workflow } from "./workflow/sections.ts";
