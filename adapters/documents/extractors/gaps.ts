import { reportPage } from "./pool/serve.ts";
import { enforce, Unreadable, unreadable } from "./unreadable.ts";

const PARTS_NAMED_MAX = 10;

/** The pages that hung or crashed the parser on an earlier attempt, by number, each with the reason. */
export type FatalPages = Readonly<Record<number, string>>;

/** The parts of one file that could not be read. They are named by number, since a reason never quotes the document. */
export class Gaps {
  readonly #parts = new Map<string, Set<string>>();
  #first: Unreadable | undefined;

  add(part: string, cause: Unreadable): void {
    this.#first ??= cause;
    this.#parts.set(cause.message, (this.#parts.get(cause.message) ?? new Set()).add(part));
  }

  /** If the part cannot be read, records a gap and returns undefined. */
  async attempt<Result>(part: string, read: () => Result | Promise<Result>): Promise<Result | undefined> {
    try {
      return await read();
    } catch (error) {
      this.add(part, unreadable(error));
      return undefined;
    }
  }

  /** The first failure, which becomes the file's outcome if nothing else could be read. */
  get first(): Unreadable | undefined {
    return this.#first;
  }

  describe(): string | undefined {
    const sentences = Array.from(this.#parts, ([reason, parts]) => {
      const more = parts.size > PARTS_NAMED_MAX ? ` and ${parts.size - PARTS_NAMED_MAX} more` : "";
      return `Text is missing from ${[...parts].slice(0, PARTS_NAMED_MAX).join(", ")}${more}. ${reason}`;
    });
    return sentences.join(" ") || undefined;
  }
}

/** Reads each page, counted from 1. One that fails stays as an empty page, so that the others keep their numbers. */
export async function readPages<Line>(
  { gaps, fatalPages }: Readonly<{ gaps: Gaps; fatalPages: FatalPages }>,
  count: number,
  read: (number: number) => Line[] | Promise<Line[]>,
): Promise<Line[][]> {
  enforce("pages", count);
  const pages: Line[][] = [];
  for (let number = 1; number <= count; number++) {
    reportPage(number);
    const lines = await gaps.attempt(`page ${number}`, () => {
      const fault = fatalPages[number];
      if (fault) throw new Unreadable("failed", fault);
      return read(number);
    });
    pages.push(lines ?? []);
  }
  reportPage(0);
  return pages;
}
