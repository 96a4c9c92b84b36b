import { everyItem, type Page } from "../../projections/kernel/page.ts";
import { show, showEach } from "./format.ts";
import type { Session, Task } from "./task.ts";

// These helpers build the task of a command that makes one call and prints its answer.

const answering =
  (access: "reads" | "writes") =>
  <Answer>(call: (session: Session) => Promise<Answer>, describe: (answer: Answer) => string): Task => ({
    access,
    run: async (session) => show(session, await call(session), describe),
  });

/**
 * Creates the task of a command that makes one read-only call. `describe` formats the answer unless `--json` is given.
 */
export const reading = answering("reads");
/** Creates the task of a command that makes one write. `describe` formats the answer unless `--json` is given. */
export const writing = answering("writes");

/** Creates the task of a command that prints a list. `describe` formats each item unless `--json` is given. */
export const listing = <Item>(
  list: (session: Session) => Promise<readonly Item[]>,
  describe: (item: Item) => string,
  whenEmpty: string,
): Task => ({ access: "reads", run: async (session) => showEach(session, await list(session), describe, whenEmpty) });

/** Like `listing`, but fetches and prints every page of a paged list. */
export const paging = <Item>(
  pageAfter: (session: Session, after: string | undefined) => Promise<Page<Item>>,
  describe: (item: Item) => string,
  whenEmpty: string,
): Task => ({
  access: "reads",
  run: (session) =>
    showEach(
      session,
      everyItem((after) => pageAfter(session, after)),
      describe,
      whenEmpty,
    ),
});
