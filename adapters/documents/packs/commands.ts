import { resolve } from "node:path";
import type { Evaluation } from "../../../domain/documents/labelling/evaluation.ts";
import { counted } from "../../../domain/kernel/wording.ts";
import type { DownloadProgress } from "../../../services/documents/ports/models.ts";
import { show } from "../../cli/format.ts";
import type { Commands, Output } from "../../cli/task.ts";
import { downloading, packAt } from "../ingestion/commands.ts";

const downloads =
  ({ terminal }: Output) =>
  (progress: DownloadProgress) =>
    terminal.progress(downloading(progress));

function describeEvaluation({ documents, labels, confidences }: Evaluation): string {
  const width = Math.max(12, ...labels.map(({ label }) => label.length));
  const row = (label: string, cells: readonly (string | number)[]) =>
    label.padEnd(width) + cells.map((cell) => String(cell).padStart(11)).join("");
  return [
    row("", ["expected", "found", "precision", "recall", "F1"]),
    ...labels.map(({ label, expected, found, precision, recall, f1 }) =>
      row(label, [expected, found, ...[precision, recall, f1].map((share) => share.toFixed(2))]),
    ),
    "",
    row("confidence", ["labels", "right"]),
    ...confidences.map(({ from, to, labels, right }) =>
      row(`${from.toFixed(2)} to ${to.toFixed(2)}`, [labels, right.toFixed(2)]),
    ),
    "",
    `From ${counted(documents, "document")}.`,
  ].join("\n");
}

export const packCommands: Commands = (program, perform) => {
  const packs = program
    .command("pack")
    .description("train a pack's heads (its classifiers), and measure their accuracy");
  packs
    .command("train")
    .argument("<pack>", "the pack's name or folder")
    .description("train the heads from the pack's examples, and write them to its folder")
    .action((pack: string) =>
      perform({
        access: "none",
        async run(output) {
          const { trainPack } = await import("../models/pack-commands.ts");
          await output.terminal.complain("Training. A large pack takes some minutes.");
          const trained = await trainPack(packAt(pack, output.workingFolder), downloads(output));
          await show(
            output,
            trained,
            ({ examples, headsFile }) => `Trained on ${counted(examples, "example")}, and wrote ${headsFile}.`,
          );
        },
      }),
    );
  packs
    .command("evaluate")
    .argument("<pack>", "the pack's name or folder")
    .argument("[folder]", "a folder of labelled examples (default: the pack's examples that are held out of training)")
    .description("print the precision and recall of each label")
    .action((pack: string, folder: string | undefined) =>
      perform({
        access: "none",
        async run(output) {
          const { evaluatePack } = await import("../models/pack-commands.ts");
          const { workingFolder } = output;
          const labelled = folder === undefined ? undefined : resolve(workingFolder, folder);
          await show(
            output,
            await evaluatePack(packAt(pack, workingFolder), labelled, downloads(output)),
            describeEvaluation,
          );
        },
      }),
    );
};
