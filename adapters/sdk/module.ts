// "heddle/module": what the author of a module needs. The built-in extensions are written against it.

export * from "../documents/public.ts";
export * from "../kernel/public.ts";
export type * from "../modules.ts";
export * from "../workflow/public.ts";
