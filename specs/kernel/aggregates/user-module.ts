// A user's module, which the specs pass to `openMesh` and to `--module`.
import { call, defineAggregate, defineJob, defineModule, defineNodeType, refuse, z } from "heddle";

export const Counter = defineAggregate({
  name: "Counter",
  commands: { Add: z.object({ amount: z.number() }) },
  events: { Added: z.object({ amount: z.number() }) },
  initial: { total: 0 },
  decide: (_, { amount }) => (amount < 0 ? refuse("Negative", "It only counts up.") : [{ type: "Added", amount }]),
  evolve: ({ total }, { amount }) => ({ total: total + amount }),
});

export default defineModule({
  name: "counting",
  aggregates: [Counter],
  types: [defineNodeType("Label", z.object({ text: z.string() }))],
  jobs: [defineJob("tick").run(() => "tock")],
  operations: {
    counters: {
      bump: call("POST /counters/bump", {
        summary: "Add to a counter",
        args: { partition: z.string(), id: z.string() },
        options: { by: z.int().default(1) },
        output: z.number(),
        access: ({ partition }) => ["Execute", partition],
        method:
          ({ mesh }) =>
          async (partition: string, id: string, { by }: { by?: number } = {}) =>
            (await mesh.aggregate(Counter, partition, id).send({ type: "Add", amount: by })).state.total,
        command: { usage: "counters bump <partition> <id>", print: (total, { id }) => `${id} is at ${total}.` },
      }),
    },
  },
});
