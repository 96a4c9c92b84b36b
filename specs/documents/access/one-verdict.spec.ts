import fc from "fast-check";
import { firstValueFrom } from "rxjs";
import { defineNodeType, z } from "../../../adapters/sdk/index.ts";
import { all, DATABASES, install } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { documentsOf } from "../support/listing.ts";

const Note = defineNodeType("Note", z.object({}));

// Names that sort just before, between and after a scope and its descendants, in UTF-8 and in UTF-16.
const NOTES = ["a", "a/b", "a/b/c", "a b", "a-b", "a0", "a/_Comment/1", "é", "😀", "\uff5e", "\uff5e/x"].map(
  (name) => `acme/${name}`,
);
const USERS = ["ben", "cy", "owner", "Anonymous"];

const isAllowed = (attempt: Promise<unknown>) =>
  attempt.then(
    () => true,
    (error) => (error.code === "AccessDenied" ? false : Promise.reject(error)),
  );

test.each(DATABASES)(
  "on %s, read, history, query, synced query and search give one verdict for random rules",
  async (database) => {
    const mesh = await (await install({ database })).open();
    for (const id of ["ana", "ben", "cy"]) await mesh.access.createUser(id);
    await mesh.ingest(scratchFolder({ "1.txt": "Apples.", "2.txt": "Pears.", "3.txt": "Plums." }), {
      partition: "acme",
    });
    for (const path of NOTES) await mesh.node(Note, path).create({});
    const documents = (await documentsOf(mesh)).map(({ node }) => node);
    await mesh.access.grant("acme", "ana", "Admin");
    const { access } = mesh.as("ana");
    await access.revoke("acme", "owner", "Admin");
    const groups = [await access.createGroup("acme", "inner"), await access.createGroup("acme", "outer")];
    await access.addMember(groups[1], groups[0]);
    await access.defineRole("acme", "Blind", ["Update"]);

    const paths = [...NOTES, ...documents];
    const scope = fc.constantFrom("acme", "acme/_Ingest", ...paths);
    const rule = fc.oneof(
      {
        weight: 6,
        arbitrary: fc.tuple(
          fc.constantFrom("grant", "grant", "deny"),
          scope,
          fc.constantFrom("ben", "cy", "Public", "Anonymous", ...groups),
          fc.constantFrom("Viewer", "Editor", "Blind"),
        ),
      },
      fc.tuple(fc.constantFrom("addMember", "removeMember"), fc.constantFrom(...groups), fc.constantFrom("ben", "cy")),
      {
        weight: 2,
        arbitrary: fc.tuple(
          fc.constant("setPolicy"),
          scope,
          fc.constantFrom({}, { cap: ["Update"] }, { breaksInheritance: true }, { publicRead: true }),
        ),
      },
    );

    const outcomes = new Set<string>();
    for (const rules of fc.sample(fc.array(rule, { minLength: 2, maxLength: 4 }), { seed: 11, numRuns: 20 })) {
      for (const [method, ...args] of rules) await access[method](...args);
      for (const user of USERS) {
        const view = mesh.as(user);
        const passing = async (attempt) => {
          const verdicts = await Promise.all(paths.map((path) => isAllowed(attempt(path))));
          return paths.filter((_, index) => verdicts[index]).sort();
        };
        const pathsOf = (nodes) => nodes.map(({ path }) => path).sort();
        const text = "namespace:acme scope:descendants nodeType:Note|Document";
        const readable = await passing((path) => view.node(path).get());
        expect({
          user,
          history: await passing((path) => view.audit.history(path)),
          query: pathsOf(await all((after) => view.query(text, { after, limit: 5 }))),
          synced: pathsOf((await firstValueFrom(view.syncedQuery(text))).items),
          search: (await view.documents.search("fruit")).map(({ node }) => node).sort(),
        }).toEqual({
          user,
          history: readable,
          query: readable,
          synced: readable,
          search: readable.filter((path) => documents.includes(path)),
        });
        outcomes.add(readable.join());
      }
    }
    // Checks that the random rules really divided the nodes in many different ways.
    expect(outcomes.size).toBeGreaterThan(15);
  },
);
