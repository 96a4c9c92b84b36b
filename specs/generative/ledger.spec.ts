import { defineProcess, sendCommand } from "../../adapters/sdk/index.ts";
import { Account, opened, transfersWith } from "../kernel/aggregates/ledger.ts";
import { simulatedSite } from "../kernel/jobs/simulated.ts";
import { range } from "../support/scratch.ts";
import { seeds } from "./seeds.ts";

const HOLDERS = ["ana", "ben", "cy"];
const FUNDS = 10_000;

/** Pays n cents into one account for the nth transfer, so that a lost or repeated state change shows in the balance. */
const bonuses = defineProcess("bonuses", { initial: { count: 0 } }).on(Account.events("Sent"), {
  key: () => "all",
  react: (_, { count }) => ({
    state: { count: count + 1 },
    effects: [sendCommand(Account, "bank", "bonus", { type: "Deposit", cents: count + 1 })],
  }),
});

test.each(seeds(8))("stops and crashes neither lose nor repeat a transfer (seed %i)", async (seed) => {
  const { world, warnings, start } = simulatedSite(seed);
  const options = () => ({ aggregates: [Account], processes: [transfersWith(), bonuses] });
  const transfers = range(12).map(() => ({
    from: world.pick(HOLDERS),
    peer: world.pick([...HOLDERS, "nobody"]),
    cents: world.between(1, 500),
  }));

  /** Resends every transfer after each restart, as a caller would who got no answer. */
  async function live(mesh, pace: () => Promise<unknown>) {
    for (const [key, { from, ...fields }] of transfers.entries()) {
      await mesh.aggregate(Account, "bank", from).send({ type: "Transfer", ...fields }, { key: `${key}` });
      await pace();
    }
  }

  async function play() {
    const first = start(options);
    for (const id of HOLDERS) await opened(first.mesh, "bank", id, FUNDS);
    await opened(first.mesh, "bank", "bonus");
    await first.host.close();
    for (const _ of range(10)) {
      const { host, machine, mesh } = start(options);
      await host.processes.registered;
      live(mesh, () => world.pause(world.spanMs(50))).catch(() => {});
      await world.pause(world.between(0, 600));
      if (world.chance(0.3)) await host.close();
      machine.kill();
      // Long enough for the last writes of a dead host to be stored.
      await world.pause(100 + world.spanMs(5_000));
    }
    const { mesh } = start(options);
    await live(mesh, async () => {});
    await world.pause(3_600_000);
    const ids = [...HOLDERS, "bonus"];
    return Promise.all(ids.map(async (id) => (await mesh.aggregate(Account, "bank", id).get()).state.cents));
  }

  const played = play();
  played.catch(() => {});
  expect(await world.comesToRest(86_400_000, 500_000)).toBe(true);
  const moved = transfers.filter(({ peer }) => peer !== "nobody");
  const sum = (side: "from" | "peer", id: string) =>
    moved.reduce((total, one) => total + (one[side] === id ? one.cents : 0), 0);
  const balances = [...HOLDERS.map((id) => FUNDS - sum("from", id) + sum("peer", id)), (12 * 13) / 2];
  expect({ balances: await played, warnings }).toEqual({ balances, warnings: [] });
});
