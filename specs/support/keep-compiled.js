import { readFileSync } from "node:fs";

// V8 shares compiled WebAssembly between threads while one of them holds the module. Holding it here spares each test's
// database thread the compilation, which is about half of its start-up.
globalThis.compiledPglite = new WebAssembly.Module(readFileSync("node_modules/@electric-sql/pglite/dist/pglite.wasm"));
