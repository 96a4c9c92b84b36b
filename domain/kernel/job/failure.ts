import type { Blocker } from "./blocker.ts";

/** Why work failed, as a job and the node that asked for it publish it. */
export type Failure = Readonly<{ message: string; code?: string | undefined; blocker?: Blocker | undefined }>;
