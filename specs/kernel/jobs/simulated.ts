import { OWNER } from "../../../services/kernel/identities.ts";
import { MemoryLog } from "../../doubles/memory-log.ts";
import { Connection } from "../../simulation/connection.ts";
import { Machine } from "../../simulation/machine.ts";
import { World } from "../../simulation/world.ts";
import { bareHost } from "../../support/bare-host.ts";

const RUN_MS_MAX = 86_400_000;

/** All machines agree on the time. */
class SteadyMachine extends Machine {
  override jump(): void {}
}

/** Creates one log in simulated time. `start` starts an embedded host on it, with options built for its machine. */
export function simulatedSite(seed = 1) {
  const [world, log] = [new World(seed), new MemoryLog()];
  const warnings: string[] = [];

  function start(optionsFor: (machine: Machine) => object) {
    const machine = new SteadyMachine(world, "host");
    const connection = new Connection(log, world, { strikes: () => false }, machine);
    const warn = (what: string, error: unknown) => warnings.push(`${what}: ${error}`);
    const options = optionsFor(machine);
    const host = bareHost({ log: connection, clock: machine, warn, isSoleHost: true }, options);
    return { machine, options, host, mesh: host.meshFor(OWNER) };
  }

  return { world, warnings, start };
}

/** Runs a script on a simulated site. The script must finish without any warning. */
export async function inSimulatedTime(script: (site: ReturnType<typeof simulatedSite>) => Promise<unknown>) {
  const site = simulatedSite();
  let hasEnded = false;
  const played = script(site).finally(() => {
    hasEnded = true;
  });
  played.catch(() => {});
  await site.world.comesToRest(RUN_MS_MAX, 500_000);
  if (hasEnded) await played;
  expect({ hasEnded, warnings: site.warnings }).toEqual({ hasEnded: true, warnings: [] });
}
