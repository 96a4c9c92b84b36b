import type { ComponentChildren } from "preact";
import { useMe } from "../../me.ts";
import { Page } from "../../ui/page.tsx";
import { Tabs } from "../../ui/tabs.tsx";

export function AccessSection({ children }: Readonly<{ children: ComponentChildren }>) {
  const { isGlobalAdmin } = useMe();
  return (
    <Page
      title="Access"
      lead="Nothing is allowed by default. Even a global admin needs a grant to read a partition’s data."
    >
      <Tabs
        label="Access"
        pages={{ access: "Partitions", ...(isGlobalAdmin && { people: "People" }), tokens: "Tokens" }}
      />
      {children}
    </Page>
  );
}
