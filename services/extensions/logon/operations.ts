import { z } from "zod";
import { type Caller, call } from "../../kernel/modules/operation.ts";
import { json, text } from "../../kernel/modules/shapes.ts";
import type { Logons } from "./logons.ts";

export const mesh = {
  /** Runs this user's logon actions. It never rejects, so a sign-in can go on without waiting for it. */
  logon: call("POST /logon", {
    summary: "Run the caller's logon actions",
    output: z.object({ status: text, actions: z.array(json) }),
    access: "checked inside",
    isRepeatable: true,
    method:
      ({ host, origin }: Caller<{ logons: Logons }>) =>
      () =>
        host.logons.logon(origin),
  }),
};
