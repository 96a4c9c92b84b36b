/** In order of admission. Express also has slots that no other tier may use. */
export const TIERS = ["express", "babysitter", "standard"] as const;
export type Tier = (typeof TIERS)[number];
