import { Cron } from "croner";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";

export type JobCron = Readonly<{ expression: string; timeZone: string; partition: string; input: unknown }>;

/** The first firing after a time, if there is another. */
export function nextFiringMs({ expression, timeZone }: JobCron, afterMs: number): number | undefined {
  try {
    return new Cron(expression, { timezone: timeZone }).nextRun(new Date(afterMs))?.getTime();
  } catch (error) {
    throw new HeddleError(
      "InvalidArgument",
      `"${expression}" in ${timeZone} is not a valid schedule: ${messageOf(error)}`,
    );
  }
}
