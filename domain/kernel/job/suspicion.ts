// When a host dies, it is unknown which job caused that, if any. So each lost host isolates its jobs further.

/**
 * The `hostsLost` of a cleared job. One loss is most likely the machine's fault, so it raises no suspicion. A cleared
 * job becomes a suspect again at its next loss.
 */
export const CLEARED = 1;

/** A host runs only one suspect at a time. A prime suspect runs with no other job at all. */
export type Suspicion = "none" | "suspect" | "prime";

export function suspicionOf({ hostsLost = 0 }: Readonly<{ hostsLost?: number | undefined }>): Suspicion {
  if (hostsLost <= CLEARED) return "none";
  return hostsLost === CLEARED + 1 ? "suspect" : "prime";
}
