import { defineAggregate, defineProcess, sendCommand, z } from "../../../adapters/sdk/index.ts";

/** Each note has a diary below it, which holds the note's text. */
export const Diary = defineAggregate({
  name: "Diary",
  commands: { Write: z.object({ text: z.string() }) },
  events: { Written: z.object({ text: z.string() }) },
  initial: { text: "" },
  decide: (_, { text }) => [{ type: "Written", text }],
  evolve: (_, { text }) => ({ text }),
});

/** The steps of this process's jobs hold a diary's text. */
export const copyEntries = defineProcess("copy-entries").on(Diary.events("Written"), {
  react: ({ scope, id, data }) =>
    id === "diary" ? [sendCommand(Diary, scope, "copy", { type: "Write", ...data })] : [],
});
