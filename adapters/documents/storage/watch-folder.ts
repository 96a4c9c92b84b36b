import { resolve } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import {
  concatMap,
  debounceTime,
  defer,
  delay,
  filter,
  firstValueFrom,
  fromEvent,
  merge,
  type Observable,
  ReplaySubject,
  repeat,
  Subject,
  take,
  timer,
} from "rxjs";
import { HeddleError } from "../../../domain/kernel/errors.ts";
import { faultOf } from "./file-faults.ts";

const SETTLED_MS = 300;
/** A file that is written continuously must not delay changes to the others for ever. */
const BURST_MS_MAX = 30_000;

/** However large the folder, listing it takes no more than this share of the time. */
const LISTING_SHARE_MAX = 0.02;

type IsIgnored = (path: string) => boolean;

/**
 * Watches only folders, which report changes to their files. A watch on each file would soon reach the system's limit.
 */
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
      // The listing reports a subfolder that is locked or gone.
      const { code, message } = faultOf(error);
      if (code === "Unavailable") changes.error(new HeddleError(code, `Cannot watch ${root}. ${message}`));
    });
}

export type Watched = Readonly<{
  findRoot(): Promise<string>;
  isIgnored: IsIgnored;
  /** A hash that changes whenever the listing does. It is undefined if the folder cannot be listed now. */
  digest(): Promise<string | undefined>;
  listingIntervalMs: number;
}>;

/** The system does not report what another machine changes on a share, or that a share was mounted. */
function unreportedChanges$({ digest, listingIntervalMs }: Watched, before: string | undefined): Observable<unknown> {
  let pauseMs = listingIntervalMs;
  const listed$ = defer(() => timer(pauseMs)).pipe(
    concatMap(async () => {
      const startMs = performance.now();
      const now = await digest();
      pauseMs = Math.max(listingIntervalMs, (performance.now() - startMs) / LISTING_SHARE_MAX);
      return now;
    }),
  );
  return listed$.pipe(
    repeat(),
    filter((now) => now !== undefined && now !== before),
  );
}

/**
 * Each burst gets a new watcher, because a watch is lost when another folder takes its folder's name. The consumer sees
 * any change between two watchers after the next yield.
 */
export async function* watchFolder(watched: Watched, signal: AbortSignal): AsyncGenerator<void> {
  const { findRoot, isIgnored } = watched;
  while (!signal.aborted) {
    const root = await findRoot();
    const unreported$ = unreportedChanges$(watched, await watched.digest());
    if (signal.aborted) return;
    const changes = new Subject<void>();
    const burst = merge(changes.pipe(debounceTime(SETTLED_MS)), changes.pipe(take(1), delay(BURST_MS_MAX)));
    const over = new ReplaySubject<unknown>(1);
    const listening = merge(burst, unreported$, fromEvent(signal, "abort")).pipe(take(1)).subscribe(over);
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
