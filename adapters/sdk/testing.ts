export * from "../extensions/spec-kit/exports.ts";
export { ManualClock } from "../kernel/manual-clock.ts";
export { given } from "../kernel/testing/aggregate-spec.ts";
export { givenProcess, happened } from "../kernel/testing/process-spec.ts";
export { givenProjection } from "../kernel/testing/projection-spec.ts";
