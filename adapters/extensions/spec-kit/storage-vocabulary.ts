import { cp, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { allItems, type Mesh, parsePath } from "../../kernel/public.ts";
import { as, text } from "./actions.ts";
import { expectMatch, pattern } from "./checks.ts";
import { aspects, faultsIn } from "./findings.ts";
import { readSample } from "./sample.ts";
import { containersBeside, SCRATCH_STORE } from "./scratch-store.ts";
import type { TestSystem } from "./test-system.ts";
import { defineAction, defineCheck, Hopeless, type Vocabulary } from "./vocabulary.ts";

/** `parsePath` rejects names that would escape the store. */
const inStore = ({ options }: TestSystem, path: string): string =>
  join(containersBeside(options.data), parsePath(path));

async function parkedOn(mesh: Mesh, binding: string) {
  const status = await mesh.storage.status(binding);
  if (status.state !== "parked" || !status.approval) {
    throw new Error(`${binding} is ${status.state}, and awaits no approval.`);
  }
  return mesh.approvals.get(status.approval);
}

/** The actions and checks for containers and documents. Every ingestion uses the scenario's pack. */
export const storageVocabulary = (pack: string | undefined): Vocabulary => ({
  actions: {
    writeFile: defineAction({ path: text, text }, async (system, { path, text }) => {
      const file = inStore(system, path);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, text);
    }),

    copyCorpus: defineAction({ container: text }, (system, { container }) =>
      cp(readSample(pack).corpus, inStore(system, container), { recursive: true, dereference: true }),
    ),

    attach: defineAction(
      { binding: text, container: text, partition: text, create: z.boolean().optional(), as },
      ({ mesh }, { binding: name, as, ...wanted }) =>
        mesh.as(as).storage.attach({ name, store: SCRATCH_STORE, ...wanted }),
    ),

    initialize: defineAction(
      { binding: text, atPackRoot: z.boolean().optional(), approver: text.optional(), times: z.int().default(1), as },
      ({ mesh }, { binding, atPackRoot, approver, times, as }) => {
        const options = { pack, approver, root: atPackRoot ? readSample(pack).root : undefined };
        return Promise.all(Array.from({ length: times }, () => mesh.as(as).storage.initialize(binding, options)));
      },
    ),

    ingest: defineAction({ binding: text, matches: pattern, as }, async ({ mesh }, { binding, matches, as }) =>
      expectMatch(`The summary of ${binding}`, await mesh.as(as).storage.ingest(binding, { pack }), matches),
    ),

    signFor: defineAction({ binding: text, requester: as, as }, async ({ mesh }, given, eventually) => {
      const { path, hash } = await eventually(() => parkedOn(mesh.as(given.requester), given.binding));
      await mesh.as(given.as).approvals.sign(path, hash);
    }),
  },

  checks: {
    binding: defineCheck({ binding: text, matches: pattern }, async ({ mesh }, { binding, matches }) => {
      const status = await mesh.storage.status(binding);
      expectMatch(binding, status, matches, status.state === "failed" ? Hopeless : Error);
    }),

    parkedOn: defineCheck({ binding: text, matches: pattern, as }, async ({ mesh }, { binding, matches, as }) =>
      expectMatch(`The approval that ${binding} awaits`, await parkedOn(mesh.as(as), binding), matches),
    ),

    documents: defineCheck({ items: z.array(pattern), as }, async ({ mesh }, { items, as }) =>
      expectMatch(`What ${as} can list`, await allItems((after) => mesh.as(as).documents.list({ after })), items),
    ),

    sample: defineCheck({ binding: text, aspect: z.enum(aspects), as }, async (system, { binding, aspect, as }) => {
      const { state, partition, container } = await system.mesh.storage.status(binding);
      if (state !== "done") throw new Error(`${binding} is ${state}.`);
      const folder = container.kind === "store" ? inStore(system, container.name) : container.path;
      const faults = await faultsIn(aspect, { mesh: system.mesh.as(as), partition, folder, sample: readSample(pack) });
      if (faults.length > 0) throw new Hopeless(faults.join(" "));
    }),
  },
});
