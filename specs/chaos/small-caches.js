// A loader hook that gives the built code an lru-cache whose large caches are a 32nd of their size. They are then full
// within a soak's first minute, so that all later growth is a leak.
import { LRUCache as FullSize } from "lru-cache";

export const resolve = (specifier, context, next) =>
  next(specifier === "lru-cache" && context.parentURL.includes("/dist/bundle/") ? import.meta.url : specifier, context);

export class LRUCache extends FullSize {
  constructor(options) {
    super(options.max >= 1_000 ? { ...options, max: options.max >> 5 } : options);
  }
}
