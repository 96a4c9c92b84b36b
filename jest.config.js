export default {
  roots: ["specs"],
  testMatch: ["**/*.spec.ts"],
  modulePathIgnorePatterns: ["specs/benchmarks"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  // Specs start real databases, parsers and models. This limit only catches a hang.
  testTimeout: 240_000,
};
