import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { INSTANCES, Instance, type Report } from "../../../domain/extensions/diagnosis/instance.ts";
import {
  connectInstance,
  diagnoseNow,
  disconnectInstance,
} from "../../../services/extensions/diagnosis/connections.ts";
import {
  type Commands,
  everyItem,
  readJsonc,
  type Session,
  show,
  showEach,
  withSecretsFrom,
  writing,
} from "../../kernel/public.ts";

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
  const settings = withSecretsFrom(session.workingFolder, readJsonc(resolve(session.workingFolder, file)));
  await connectInstance(session.local(), name, settings, randomUUID());
  return { name };
}

async function list(session: Session): Promise<void> {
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
  const diagnosis = program
    .command("diagnosis")
    .description("monitor running instances, and file issues for their faults");
  diagnosis
    .command("connect")
    .argument("<name>", "a name for the instance")
    .argument("<file>", "a JSONC file with the instance's settings")
    .description("start monitoring an instance, or replace its settings")
    .action((name: string, file: string) =>
      perform(
        writing(
          (session) => connect(session, name, file),
          () => `${name} is connected. To try it now: heddle diagnosis run ${name}`,
        ),
      ),
    );
  diagnosis
    .command("run")
    .argument("<name>", "the instance's name")
    .description("run an instance's next diagnosis pass now, and print its findings")
    .action((name: string) =>
      perform({
        access: "runs jobs",
        run: async (session) => show(session, await diagnoseNow(session.local(), name), describePass),
      }),
    );
  diagnosis
    .command("list")
    .description("list the connected instances, each with its last pass")
    .action(() => perform({ access: "reads", run: list }));
  diagnosis
    .command("disconnect")
    .argument("<name>", "the instance's name")
    .description("stop monitoring an instance")
    .action((name: string) =>
      perform(
        writing(
          (session) => disconnectInstance(session.local(), name).then(() => ({ name })),
          () => `${name} is disconnected.`,
        ),
      ),
    );
};
