import type { ComponentChildren } from "preact";
import { useEffect, useId } from "preact/hooks";

type PageProps = Readonly<{
  title: string;
  lead?: ComponentChildren;
  back?: Readonly<{ href: string; label: string }>;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}>;

export function Page({ title, lead, back, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Heddle`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div>
          {back && (
            <a class="back" href={back.href}>
              {back.label}
            </a>
          )}
          <h1>{title}</h1>
          {lead && <p class="lead">{lead}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </header>
      {children}
    </>
  );
}

type CardProps = Readonly<{ title: string; aside?: ComponentChildren; children?: ComponentChildren }>;

export function Card({ title, aside, children }: CardProps) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside && <div class="actions">{aside}</div>}
      </header>
      {children}
    </section>
  );
}
