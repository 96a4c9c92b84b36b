export default {
  roots: ["specs"],
  globalSetup: "./specs/support/global-setup.js",
  testMatch: ["**/*.spec.ts"],
  modulePathIgnorePatterns: ["specs/benchmarks"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  maxWorkers: "100%",
  // ES modules that a spec file has loaded are never freed.
  workerIdleMemoryLimit: "1.5GB",
  // Specs start real databases, parsers and models. This limit only catches a hang.
  testTimeout: 240_000,
};
