// A loader hook that shrinks the large LRU caches of the built code to 1/32 of their size. They then fill within the
// first minute of a soak test, so any later growth is a leak.
import { LRUCache as FullSize } from "lru-cache";

export const resolve = (specifier, context, next) =>
  next(specifier === "lru-cache" && context.parentURL.includes("/dist/bundle/") ? import.meta.url : specifier, context);

export class LRUCache extends FullSize {
  constructor(options) {
    super(options.max >= 1_000 ? { ...options, max: options.max >> 5 } : options);
  }
}
