import * as modules from "../../adapters/modules.ts";
import { HeddleError } from "../../domain/kernel/errors.ts";
import { Host, type Ports } from "../../services/kernel/host.ts";
import { inStartOrder } from "../../services/kernel/modules/module.ts";
import type { HostOptions } from "../../services/kernel/modules/options.ts";

const unavailable = () => Promise.reject(new HeddleError("Unavailable", "This host has no read models."));

/** The modules that start immediately and need no data folder. */
const BARE = Object.values(modules).filter(
  (module) =>
    !inStartOrder([module]).some(({ name }) => ["stores", "model-router", "github", "spec-kit"].includes(name)),
);

/** A real host for nodes and jobs only, without read models, parsers or models. */
export const bareHost = (
  ports: Pick<Ports, "log" | "clock" | "warn" | "isSoleHost" | "hostId">,
  options: HostOptions,
) =>
  new Host(
    { database: { query: unavailable }, cores: 1, machine: { architecture: "x64", platform: "1.0.0" }, ...ports },
    BARE,
    options,
  );
