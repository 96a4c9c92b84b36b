import type { Permission } from "../client/index.ts";
import { mesh } from "./connection.ts";
import { useAnswer, valueIn } from "./use-answer.ts";

/** For leaving out a control that would only be refused. The host decides all the same. */
export const useMay = (permission: Permission, path: string): boolean =>
  valueIn(useAnswer(() => mesh.access.permissions(path), [path]))?.includes(permission) ?? false;
