/** A label with a lower confidence is uncertain. */
export const SURE_FROM = 0.8;
