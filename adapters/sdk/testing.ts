export * from "../extensions/spec-kit/exports.ts";
export { ManualClock } from "../kernel/manual-clock.ts";
