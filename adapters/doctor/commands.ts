import { HeddleError } from "../../domain/kernel/errors.ts";
import type { Module } from "../../services/kernel/modules/module.ts";
import { show } from "../cli/format.ts";
import { MODULE } from "../cli/settings.ts";
import type { Commands, Output } from "../cli/task.ts";
import { readSetting } from "../kernel/setting.ts";
import type { Check } from "./check.ts";

const EXIT_GRACE_MS = 200;

function describe({ checks }: Readonly<{ checks: readonly Check[] }>): string {
  const width = Math.max(...checks.map(({ check }) => check.length));
  const lineOf = (one: Check) => {
    const head = `${one.status.padEnd(7)}  ${one.check.padEnd(width)}  `;
    const text = one.status === "ok" ? one.detail : `${one.detail}\nTo fix it: ${one.mend}`;
    return head + text.replaceAll("\n", `\n${" ".repeat(head.length)}`);
  };
  return checks.map(lineOf).join("\n");
}

async function run(
  modules: readonly Module[],
  output: Output,
  flags: { data?: string; module?: string; url?: string },
): Promise<boolean> {
  const { data, module = readSetting(MODULE), url } = flags;
  if (url)
    throw new HeddleError(
      "InvalidArgument",
      "heddle doctor cannot check a remote host. Run it on the host's machine, without --url.",
    );
  const { examine } = await import("./doctor.ts");
  const checks = await examine(modules, { data, module, workingFolder: output.workingFolder });
  const ok = checks.every(({ status }) => status !== "broken");
  await show(output, { ok, checks }, describe);
  // A client may still be waiting for a server whose check has timed out.
  setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
  return ok;
}

export const doctorCommands =
  (modules: readonly Module[]): Commands =>
  (program, perform) => {
    program
      .command("doctor")
      .description("check the settings, servers, file permissions, models and disk, and suggest fixes; changes nothing")
      .action((_, command) =>
        perform({ access: "none", run: (output) => run(modules, output, command.optsWithGlobals()) }),
      );
  };
