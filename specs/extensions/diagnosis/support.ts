import { randomUUID } from "node:crypto";
import { jest } from "@jest/globals";
import { FindingNode } from "../../../domain/extensions/finding/finding.ts";
import { connectInstance, diagnoseNow } from "../../../services/extensions/diagnosis/connections.ts";

import { inLogFile, install } from "../../support/installation.ts";
import { afterwards, scratchFolder } from "../../support/scratch.ts";

export const MINUTE_MS = 60_000;

export const secretFile = (secret: string) => `file:${scratchFolder({ secret })}/secret`;

/** A host with one instance connected. Its first pass has run. */
export async function watching(settings: object, options = {}) {
  const realNow = Date.now;
  let skippedMs = 0;
  const clock = jest.spyOn(Date, "now").mockImplementation(() => realNow() + skippedMs);
  afterwards(() => clock.mockRestore());
  const skip = (minutes: number) => {
    skippedMs += minutes * MINUTE_MS;
  };
  const heddle = await install({ database: "unused" });
  const mesh = await heddle.open(options);
  const connection = randomUUID();
  await connectInstance(mesh, "prod", settings, connection);
  const passAt = (number: number) => mesh.jobs.at(`Admin/_Job/diagnosis-${connection}-${number}`);
  const first: any = await passAt(1).result();

  return {
    heddle,
    mesh,
    first,
    passAt,
    skip,
    /** Moves the clock on, and then runs a pass. */
    passAfter(minutes: number) {
      skip(minutes);

      return diagnoseNow(mesh, "prod");
    },
    /** All filed findings. It reads the log, because a query would start a database. */
    async findings() {
      const rows = inLogFile(heddle.store.data, "select stream from records where stream like 'node-Admin/Findings/%'");
      const nodes = await Promise.all(
        rows.map(({ stream }) => mesh.node(FindingNode, stream.slice("node-".length)).get()),
      );
      return nodes.map(({ content }) => content);
    },
  };
}

/** A title ends with an id. */
export const titlesOf = ({ filed }) => filed.map((title: string) => title.replace(/ \(\w+\)$/, "")).sort();
