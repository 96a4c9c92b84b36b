// Nobody knows which of its jobs, if any, has killed a host. So a job runs further apart with each host that it loses.

/** One loss is most likely the machine's fault. A job that has been cleared is a suspect again at its next. */
export const CLEARED = 1;

/** A suspect runs beside no other suspect. A prime suspect has a host to itself. */
export type Suspicion = "none" | "suspect" | "prime";

export function suspicionOf({ hostsLost = 0 }: Readonly<{ hostsLost?: number | undefined }>): Suspicion {
  if (hostsLost <= CLEARED) return "none";
  return hostsLost === CLEARED + 1 ? "suspect" : "prime";
}
