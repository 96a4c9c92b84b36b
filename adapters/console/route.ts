import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";

export type Params = Readonly<Record<string, string | undefined>>;

/** Determines everything that a page shows, so that its address can be shared. */
export type Route = Readonly<{ page: string; params: Params }>;

export function hrefOf(page: string, params: Params = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value) query.set(name, value);
  return `/${page}${query.size > 0 ? `?${query}`.replaceAll("%2F", "/") : ""}`;
}

function visit(href: string): void {
  history.pushState(null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const go = (page: string, params?: Params): void => visit(hrefOf(page, params));

const currentRoute = (): Route => ({
  page: location.pathname.slice(1),
  params: Object.fromEntries(new URLSearchParams(location.search)),
});

/** Handles a plain click on a link within the console without a page load. The browser handles all other clicks. */
function followLink(event: MouseEvent): void {
  const href = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
  if (!href?.startsWith("/") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  visit(href);
}

export function useAddressBar(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const listening = new AbortController();
    addEventListener("popstate", () => setRoute(currentRoute()), { signal: listening.signal });
    addEventListener("click", followLink, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return route;
}

export const RouteContext = createContext<Route>({ page: "", params: {} });

export function useRoute() {
  const { page, params } = useContext(RouteContext);
  return { page, params, hrefWith: (changed: Params) => hrefOf(page, { ...params, ...changed }) };
}
