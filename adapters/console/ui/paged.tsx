import type { ComponentChildren } from "preact";
import type { Page } from "../../../projections/kernel/page.ts";
import { useRoute } from "../route.ts";
import type { Answer } from "../use-answer.ts";
import { Loaded } from "./states.tsx";

/** `param` names the URL parameter that holds the position. Each list on a page needs its own. */
type PagerProps = Readonly<{ next: string | undefined; param?: string | undefined }>;

export function Pager({ next, param = "after" }: PagerProps) {
  const { params, hrefWith } = useRoute();
  if (!params[param] && !next) return null;
  return (
    <div class="pager">
      {params[param] && (
        <a class="button" href={hrefWith({ [param]: undefined })}>
          First page
        </a>
      )}
      {next && (
        <a class="button" href={hrefWith({ [param]: next })}>
          Next page
        </a>
      )}
    </div>
  );
}

type PagedProps<Item> = Readonly<{
  answer: Answer<Page<Item>>;
  empty: ComponentChildren;
  param?: string;
  children: (items: readonly Item[]) => ComponentChildren;
}>;

export const Paged = <Item,>({ answer, empty, param, children }: PagedProps<Item>) => (
  <Loaded answer={answer}>
    {({ items, next }) => (
      <>
        {items.length > 0 ? children(items) : empty}
        <Pager next={next} param={param} />
      </>
    )}
  </Loaded>
);

/** Returns one page of a list that the host sends all at once. */
export function sliceOf<Item>(all: readonly Item[], after: string | undefined, limit: number): Page<Item> {
  const from = Number(after) || 0;
  return { items: all.slice(from, from + limit), next: from + limit < all.length ? `${from + limit}` : undefined };
}
