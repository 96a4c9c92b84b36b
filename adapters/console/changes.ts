import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import {
  defer,
  distinctUntilChanged,
  EMPTY,
  fromEvent,
  map,
  type Observable,
  startWith,
  switchMap,
  throttleTime,
} from "rxjs";
import type { ChangeCounts } from "../../services/kernel/queries/change-counts.ts";
import { mesh } from "./connection.ts";

const REDRAW_EVERY_MS = 200;

const isHidden$ = defer(() =>
  fromEvent(document, "visibilitychange").pipe(
    startWith(null),
    map(() => document.hidden),
    distinctUntilChanged(),
  ),
);

/** A browser opens only six connections to a host, so a hidden tab closes the one that its subscriptions share. */
const whileVisible = <Value>(follow: () => Observable<Value>): Observable<Value> =>
  isHidden$.pipe(
    switchMap((isHidden) => (isHidden ? EMPTY : follow())),
    throttleTime(REDRAW_EVERY_MS, undefined, { leading: true, trailing: true }),
  );

const NONE: ChangeCounts = { era: "", counts: {} };

export const ChangesContext = createContext(NONE);

/** Calls `onError` when the session ends. */
export function useChangeCounts(onError: (error: unknown) => void): ChangeCounts {
  const [changes, setChanges] = useState(NONE);
  useEffect(() => {
    const subscription = whileVisible(() => mesh.nodes.changeCounts$()).subscribe({ next: setChanges, error: onError });
    return () => subscription.unsubscribe();
  }, [onError]);
  return changes;
}

/** The nodes of some types, those of all types, or one node. */
export type Followed = readonly string[] | "all" | Readonly<{ node: string }>;

/** Returns a string that changes whenever the followed nodes may have changed. */
export function useChanges(followed: Followed): string {
  const { era, counts } = useContext(ChangesContext);
  const node = followed !== "all" && "node" in followed ? followed.node : undefined;
  const [revision, setRevision] = useState<number>();
  useEffect(() => {
    if (node === undefined) return undefined;
    const subscription = whileVisible(() => mesh.audit.revisions$(node)).subscribe({
      next: (latest) => setRevision(latest.revision),
      // The page's own request fails for the same reason, and shows the error. A new era subscribes again.
      error: () => setRevision(undefined),
    });
    return () => subscription.unsubscribe();
  }, [node, era]);
  if (followed === "all") return JSON.stringify([era, counts]);
  return JSON.stringify([era, "node" in followed ? revision : followed.map((type) => counts[type])]);
}
