import { resolve } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { debounceTime, delay, firstValueFrom, fromEvent, merge, ReplaySubject, Subject, take } from "rxjs";
import { HeddleError } from "../../domain/errors.ts";
import { faultOf } from "./file-faults.ts";

const SETTLED_MS = 300;
/** A file that is written to all the time must not hide the others. */
const BURST_MS_MAX = 30_000;

type IsIgnored = (path: string) => boolean;

/** Watches folders only, which hear of their files: a watch on each file would soon meet the system's limit. */
function watchFolders(root: string, isIgnored: IsIgnored, changes: Subject<void>): FSWatcher {
  const watcher = watch(root, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path, stats) => (path !== root && isIgnored(resolve(path))) || stats?.isDirectory() === false,
  });
  return watcher
    .on("addDir", () => changes.next())
    .on("raw", (_, name, details) => {
      const folder = details && typeof details === "object" && "watchedPath" in details ? details.watchedPath : root;
      if (!isIgnored(resolve(String(folder), name ?? ""))) changes.next();
    })
    .on("error", (error) => {
      // A subfolder that is locked or gone is for the listing to report.
      const { code, message } = faultOf(error);
      if (code === "Unavailable") changes.error(new HeddleError(code, `Cannot watch ${root}. ${message}`));
    });
}

/**
 * Each burst gets a fresh watcher, because a watch is lost with its folder when another takes its name. What changes
 * between two watchers is there to be seen after the next yield.
 */
export async function* watchFolder(
  findRoot: () => Promise<string>,
  isIgnored: IsIgnored,
  signal: AbortSignal,
): AsyncGenerator<void> {
  while (!signal.aborted) {
    const root = await findRoot();
    if (signal.aborted) return;
    const changes = new Subject<void>();
    const burst = merge(changes.pipe(debounceTime(SETTLED_MS)), changes.pipe(take(1), delay(BURST_MS_MAX)));
    const over = new ReplaySubject<unknown>(1);
    const listening = merge(burst, fromEvent(signal, "abort")).pipe(take(1)).subscribe(over);
    const watcher = watchFolders(root, isIgnored, changes);
    try {
      await Promise.race([new Promise<void>((ready) => watcher.once("ready", ready)), firstValueFrom(over)]);
      if (signal.aborted) return;
      yield;
      await firstValueFrom(over);
    } finally {
      listening.unsubscribe();
      await watcher.close();
    }
  }
}
