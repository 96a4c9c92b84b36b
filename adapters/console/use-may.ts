import type { Permission } from "../client/index.ts";
import { mesh } from "./connection.ts";
import { useAnswer, valueIn } from "./use-answer.ts";

/** Use this to hide a control that the user may not use. The host still checks every call. */
export const useMay = (permission: Permission, path: string): boolean =>
  valueIn(useAnswer(() => mesh.access.permissions(path), [path]))?.includes(permission) ?? false;
