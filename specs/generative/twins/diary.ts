import { defineAggregate, defineProcess, sendCommand, z } from "../../../adapters/sdk/index.ts";

/** Each note has one below it, which holds the note's text. */
export const Diary = defineAggregate({
  name: "Diary",
  commands: { Write: z.object({ text: z.string() }) },
  events: { Written: z.object({ text: z.string() }) },
  initial: { text: "" },
  decide: (_, { text }) => [{ type: "Written", text }],
  evolve: (_, { text }) => ({ text }),
});

/** Its jobs carry a diary's text in their steps. */
export const copyEntries = defineProcess("copy-entries").on(Diary.events("Written"), {
  react: ({ scope, id, data }) =>
    id === "diary" ? [sendCommand(Diary, scope, "copy", { type: "Write", ...data })] : [],
});
