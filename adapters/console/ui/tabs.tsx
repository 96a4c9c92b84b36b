import { hrefOf, useRoute } from "../route.ts";

/** `pages` maps each page to the title of its tab. */
export function Tabs({ label, pages }: Readonly<{ label: string; pages: Readonly<Record<string, string>> }>) {
  const route = useRoute();
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(pages).map(([page, title]) => (
        <a key={page} href={hrefOf(page)} aria-current={page === route.page ? "page" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}
