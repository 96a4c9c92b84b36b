// Node takes about a millisecond to load a file, and a host has hundreds. So the package runs from a few bundles, in
// dist/bundle/. The output of tsc provides the types, and lets specs and benchmarks import a single module.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const read = (path) => readFileSync(path, "utf8");
const { dependencies, optionalDependencies } = JSON.parse(read("package.json"));

const workers = readdirSync("adapters", { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .flatMap((name) => [...read(join("adapters", name)).matchAll(/workerFile\("(.+?)\.js"\)/g)].map(([, path]) => path));
const entries = [
  "cli/main",
  "sdk/index",
  "sdk/module",
  "sdk/testing",
  "client/index",
  "extensions/spec-kit/complex-flows",
  "extensions/spec-kit/github/words",
  ...workers,
];

const common = { bundle: true, format: "esm", target: "es2023", metafile: true, logLevel: "warning" };

rmSync("dist/bundle", { recursive: true, force: true });
const bundles = await Promise.all([
  build({
    ...common,
    entryPoints: entries.map((entry) => `adapters/${entry}.ts`),
    outbase: "adapters",
    outdir: "dist/bundle",
    // Each module is in one file only, so that the CLI and a user's module share classes, and `import()` stays lazy.
    splitting: true,
    chunkNames: "parts/[name]-[hash]",
    // Libraries stay in node_modules, where users share and update them. The exceptions are rxjs, which is 223 files,
    // and pdf-lib, which is 32 MB and only repairs damaged PDFs.
    external: [
      "node:*",
      ...Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => name !== "rxjs"),
    ],
    platform: "neutral",
    mainFields: ["module", "main"],
    conditions: ["es2015"],
    sourcemap: true,
    sourcesContent: false,
  }),
  build({
    ...common,
    entryPoints: ["main.tsx", "styles.css", "index.html", "icon.svg"].map((name) => `adapters/console/${name}`),
    outdir: "dist/console",
    loader: { ".html": "copy", ".svg": "copy" },
    minify: true,
  }),
]);

const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const libraries = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
const notices = [...libraries].sort().map((folder) => {
  const { name, version } = JSON.parse(read(join(folder, "package.json")));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${read(join(folder, licence))}`;
});
writeFileSync("dist/NOTICES.txt", ["The bundles contain these libraries.\n", ...notices].join(`\n${"-".repeat(80)}\n`));
