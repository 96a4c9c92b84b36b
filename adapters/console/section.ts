import type { ComponentType } from "preact";

export type Section = Readonly<{
  title: string;
  /** The section's position in the navigation. The first section is the home page. */
  order: number;
  /** The pages by their addresses. The navigation links to the first one. */
  pages: Readonly<Record<string, ComponentType>>;
  /** Shown after the section's title. */
  Badge?: ComponentType;
  isForAdmins?: true;
}>;
