import { readFileSync } from "node:fs";
import { API, ModuleKind, SignatureKind, SymbolFlags } from "typescript/sync";
import { packageFile } from "../../adapters/kernel/package-files.ts";

// This reads the built declarations, as a user's editor does. A comment in the source can get lost on the way there.

const entries: { types?: string }[] = Object.values(
  JSON.parse(readFileSync(packageFile("package.json"), "utf8")).exports,
);
const files = entries.flatMap(({ types }) => (types ? packageFile(types) : []));

const api = new API({ cwd: packageFile(".") });
afterAll(() => api.close());
const program = api.createProgram(files, { module: ModuleKind.NodeNext, types: ["node"], strict: true });
const { checker } = program.getProject();

const exported = files
  .flatMap((file) => checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))))
  .map((one) => ({ name: one.name, symbol: one.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one }));

const membersOf = (owner: string, type) =>
  checker
    .getPropertiesOfType(type)
    .filter(({ name }) => !name.startsWith("#"))
    .map((symbol) => ({ name: `${owner}.${symbol.name}`, symbol }));

const membersOfTypes = (names: RegExp) =>
  exported
    .filter(({ name }) => names.test(name))
    .flatMap(({ name, symbol }) => membersOf(name, checker.getDeclaredTypeOfSymbol(symbol)));

const namesOf = (all: typeof exported) => [...new Set(all.map(({ name }) => name))];

const undocumented = (all: typeof exported) =>
  namesOf(
    all.filter(
      ({ symbol }) =>
        !symbol.getDocumentationComment(checker) && !symbol.declarations[0]?.path.includes("node_modules/zod/"),
    ),
  );

test("every export of every entry point has a doc comment", () => {
  expect(namesOf(exported)).toEqual(expect.arrayContaining(["openMesh", "given", "Kernel", "Me"]));
  expect(undocumented(exported)).toEqual([]);
});

test("every member of a mesh, and every method of those members, has a doc comment", () => {
  const members = membersOfTypes(/^(Open|Remote)Mesh$/);
  const methods = membersOfTypes(/^Mesh$/).flatMap(({ name, symbol }) => {
    const type = checker.getTypeOfSymbol(symbol);
    return checker.getSignaturesOfType(type, SignatureKind.Call).length > 0 ? [] : membersOf(name, type);
  });
  expect(namesOf(methods)).toContain("Mesh.access.createUser");
  expect(undocumented([...members, ...methods])).toEqual([]);
});

test("every option, and every member of a handle or of a job's builder and context, has a doc comment", () => {
  const members = membersOfTypes(/(Options|Handle|Builder|Context)$|^StreamApi$/);
  expect(namesOf(members)).toEqual(expect.arrayContaining(["MeshOptions.data", "JobContext.step"]));
  expect(undocumented(members)).toEqual([]);
});

test("the options that only Heddle's own specs use are not offered to users", () => {
  const options = namesOf(membersOfTypes(/^(Mesh|Host)Options$/));
  expect(options).toContain("MeshOptions.models");
  expect(options.filter((name) => /\.(extractor|localModels)$/.test(name))).toEqual([]);
});
