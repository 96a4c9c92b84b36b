import { from } from "rxjs";
import { z } from "zod";
import { call, hostOnly, live } from "../../kernel/modules/operation.ts";
import { count, text } from "../../kernel/modules/shapes.ts";

const name = text.describe("A dynamic type's name.");
const type = z.object({ status: text });

export const types = {
  // The source runs in the host's process, where it could read every partition and every file.
  write: hostOnly(undefined as never),
  recompile: call("POST /type/recompile", {
    summary: "Compile a dynamic type's source again",
    args: { name },
    run: ({ mesh }, { name }) => mesh.types.recompile(name),
  }),
  pin: call("POST /type/pin", {
    summary: "Keep one release in force, or without a number the last good one",
    args: { name, number: count.optional() },
    run: ({ mesh }, { name, number }) => mesh.types.pin(name, number),
  }),
  get: call("GET /type", {
    summary: "Read a dynamic type",
    args: { name },
    output: type,
    run: ({ mesh }, { name }) => mesh.types.get(name),
  }),
  changes$: live("GET /type/changes", {
    summary: "Follow a dynamic type",
    args: { name },
    output: type,
    run: ({ mesh }, { name }) => mesh.types.changes$(name),
  }),
  compiled: live("GET /type/verdict", {
    summary: "Wait for the verdict on the latest source",
    args: { name },
    output: type,
    isAwaited: true,
    run: ({ mesh }, { name }) => from(mesh.types.compiled(name)),
  }),
  release: call("GET /type/release", {
    summary: "Read one of a dynamic type's releases",
    args: { name, number: count },
    output: z.object({ source: text, code: text.optional(), diagnostics: z.array(z.object({ message: text })) }),
    run: ({ mesh }, { name, number }) => mesh.types.release(name, number),
  }),
  load: call("GET /type/loaded", {
    givesType: true,
    summary: "Check that a dynamic type can be used",
    args: { name },
    output: z.object({ name }),
    run: async ({ mesh }, { name }) => ({ name: (await mesh.types.load(name)).name }),
  }),
};
