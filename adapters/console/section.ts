import type { ComponentType } from "preact";

export type Section = Readonly<{
  title: string;
  /** Its place in the navigation. The first section is the home page. */
  order: number;
  /** By their addresses. The navigation leads to the first. */
  pages: Readonly<Record<string, ComponentType>>;
  /** Shown after its title. */
  Badge?: ComponentType;
  isForAdmins?: true;
}>;
