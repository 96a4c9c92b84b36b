import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { Report } from "../../../domain/extensions/diagnosis/instance.ts";
import { everyItem } from "../../../projections/kernel/page.ts";
import { writing } from "../../cli/answers.ts";
import { show, showEach } from "../../cli/format.ts";
import type { Commands, Session } from "../../cli/task.ts";

const connections = () => import("../../../services/extensions/diagnosis/connections.ts");

function describePass({ at, sources, filed, applied, known, overflow }: Report): string {
  return [
    `The pass of ${at}`,
    ...Object.entries(sources).map(([source, extent]) => `  ${source.padEnd(8)} ${extent}`),
    ...filed.map((title) => `  Filed: ${title}`),
    ...applied.map((remedy) => `  Remedy: ${remedy}`),
    `  Filed before: ${known}.${overflow > 0 ? ` Left until they are seen again: ${overflow}.` : ""}`,
  ].join("\n");
}

async function connect(session: Session, name: string, file: string) {
  const { readJsonc, withSecretsFrom } = await import("../../kernel/text-files.ts");
  const settings = withSecretsFrom(session.workingFolder, readJsonc(resolve(session.workingFolder, file)));
  await (await connections()).connectInstance(session.local(), name, settings, randomUUID());
  return { name };
}

async function disconnect(session: Session, name: string) {
  await (await connections()).disconnectInstance(session.local(), name);
  return { name };
}

async function list(session: Session): Promise<void> {
  const { INSTANCES, Instance } = await import("../../../domain/extensions/diagnosis/instance.ts");
  async function* instances() {
    const all = everyItem((after) => session.mesh.query(Instance, `namespace:${INSTANCES}`, { after }));
    for await (const { id, content } of all) {
      if (content.connection)
        yield { name: id, settings: content.settings, next: content.next, lastPass: content.lastPass };
    }
  }
  await showEach(
    session,
    instances(),
    ({ name, lastPass }) => `${name}: ${lastPass ? describePass(lastPass) : "No pass has run yet."}`,
    "No instance is connected.",
  );
}

export const diagnosisCommands: Commands = (program, perform) => {
  const diagnosis = program.command("diagnosis").description("have running instances watched, and their faults filed");
  diagnosis
    .command("connect <name> <file>")
    .description("start to watch an instance, or change how; the file holds its settings in JSONC")
    .action((name: string, file: string) =>
      perform(
        writing(
          (session) => connect(session, name, file),
          () => `${name} is connected. To try it now: heddle diagnosis run ${name}`,
        ),
      ),
    );
  diagnosis
    .command("run <name>")
    .description("run the next pass now, and print what it found")
    .action((name: string) =>
      perform({
        access: "runs jobs",
        run: async (session) =>
          show(session, await (await connections()).diagnoseNow(session.local(), name), describePass),
      }),
    );
  diagnosis
    .command("list")
    .description("list the connected instances, each with its last pass")
    .action(() => perform({ access: "reads", run: list }));
  diagnosis
    .command("disconnect <name>")
    .description("stop watching an instance")
    .action((name: string) =>
      perform(
        writing(
          (session) => disconnect(session, name),
          () => `${name} is disconnected.`,
        ),
      ),
    );
};
