import { availableParallelism } from "node:os";

export default {
  roots: ["specs"],
  globalSetup: "./specs/support/global-setup.js",
  setupFiles: ["./specs/support/keep-compiled.js"],
  testMatch: ["**/*.spec.ts"],
  modulePathIgnorePatterns: ["specs/benchmarks"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  // Specs often wait for timers and other processes, so one worker for each core would leave the cores idle.
  maxWorkers: availableParallelism() + 1,
  // ES modules that a spec file has loaded are never freed.
  workerIdleMemoryLimit: "1.5GB",
  // Specs start real databases, parsers and models. This limit only catches a hang.
  testTimeout: 240_000,
};
