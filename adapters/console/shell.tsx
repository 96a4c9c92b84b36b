import { useLayoutEffect, useRef } from "preact/hooks";
import type { Me } from "../client/index.ts";
import { ChangesContext, useChangeCounts } from "./changes.ts";
import { mesh } from "./connection.ts";
import { MeContext } from "./me.ts";
import { hrefOf, RouteContext, useAddressBar } from "./route.ts";
import * as groups from "./sections.ts";
import { Action } from "./ui/forms.tsx";
import { Page } from "./ui/page.tsx";

const SECTIONS = Object.values(groups)
  .flat()
  .sort((a, b) => a.order - b.order);
const [HOME = ""] = SECTIONS.flatMap(({ pages }) => Object.keys(pages));

function Sidebar({ me, page }: Readonly<{ me: Me; page: string }>) {
  return (
    <header class="sidebar">
      <a class="brand" href="/">
        <img src="/icon.svg" alt="" width="26" height="26" />
        Heddle
      </a>
      <nav aria-label="Sections">
        {SECTIONS.filter(({ isForAdmins }) => me.isGlobalAdmin || !isForAdmins).map(({ title, pages, Badge }) => (
          <a
            key={title}
            href={hrefOf(Object.keys(pages)[0] ?? HOME)}
            aria-current={Object.hasOwn(pages, page) ? "page" : undefined}
          >
            {title}
            {Badge && <Badge />}
          </a>
        ))}
      </nav>
      <div class="me">
        <span title={me.id}>{me.name}</span>
        <Action label="Sign out" act={() => mesh.signOut().then(() => location.reload())} />
      </div>
    </header>
  );
}

const NoSuchPage = () => <Page title="There is no such page" lead="Check the address, or pick a section." />;

export function Shell({ me, onError }: Readonly<{ me: Me; onError: (error: unknown) => void }>) {
  const changes = useChangeCounts(onError);
  const { page: asked, params } = useAddressBar();
  const page = asked || HOME;
  const Shown = SECTIONS.find(({ pages }) => Object.hasOwn(pages, page))?.pages[page] ?? NoSuchPage;
  const main = useRef<HTMLElement>(null);
  const place = [page, params.path, params.after].join();
  const firstPlace = useRef<string | undefined>(place);
  // Moves the focus and the scroll position to the top of a new page, as a real page load would.
  useLayoutEffect(() => {
    if (place === firstPlace.current) return;
    firstPlace.current = undefined;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  return (
    <MeContext.Provider value={me}>
      <ChangesContext.Provider value={changes}>
        <RouteContext.Provider value={{ page, params }}>
          <a class="skip" href="#content">
            Skip to the content
          </a>
          <Sidebar me={me} page={page} />
          <main id="content" ref={main} tabIndex={-1}>
            <Shown key={params.path} />
          </main>
        </RouteContext.Provider>
      </ChangesContext.Provider>
    </MeContext.Provider>
  );
}
