import { SingleBar } from "cli-progress";
import type { Progress, Terminal } from "./task.ts";

const write = (stream: NodeJS.WriteStream, text: string): Promise<void> =>
  new Promise((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));

/** Writes to this process's streams. Progress is a bar on a terminal, and otherwise one line for each phase. */
export class ProcessTerminal implements Terminal {
  #phase: Readonly<{ label: string; bar: SingleBar }> | undefined;
  #isMuted = false;

  print(text: string): Promise<void> {
    this.#endProgress();
    return write(process.stdout, text);
  }

  complain(text: string): Promise<void> {
    this.#endProgress();
    return this.#isMuted ? Promise.resolve() : write(process.stderr, `${text}\n`);
  }

  progress({ label, done, total, unit }: Progress): void {
    if (this.#isMuted) return;
    if (this.#phase?.label !== label) {
      this.#endProgress();
      // A narrow terminal cuts the line short, so the label comes last.
      const format = `[{bar}] {value}/{total} ${unit}  ${label}`;
      this.#phase = { label, bar: new SingleBar({ format, barsize: 20, clearOnComplete: true, linewrap: true }) };
      this.#phase.bar.start(total, done);
      if (!process.stderr.isTTY) process.stderr.write(`${label}…\n`);
    }
    this.#phase.bar.setTotal(total);
    this.#phase.bar.update(done);
  }

  /** Suppresses further errors and progress, which are only noise after an interrupt or a closed pipe. */
  mute(): void {
    this.#isMuted = true;
  }

  #endProgress(): void {
    this.#phase?.bar.stop();
    this.#phase = undefined;
  }
}
