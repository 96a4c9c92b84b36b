import type { MeshNode } from "../../domain/kernel/node/node.ts";
import type { Page } from "../../projections/kernel/page.ts";
import { mesh } from "./connection.ts";

export const PAGE_ITEMS = 25;

/** Use this only for built-in nodes. The host validates their content, so the cast is safe. */
export const findNodes = <Content>(query: string, after?: string) =>
  mesh.query(query, { after, limit: PAGE_ITEMS }) as Promise<Page<MeshNode<Content>>>;
