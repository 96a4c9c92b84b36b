export default {
  roots: ["specs"],
  globalSetup: "./specs/support/global-setup.js",
  testMatch: ["**/*.spec.ts"],
  modulePathIgnorePatterns: ["specs/benchmarks"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  // Specs start real databases, parsers and models. This limit only catches a hang.
  testTimeout: 240_000,
};
