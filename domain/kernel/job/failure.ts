import type { Blocker } from "./blocker.ts";

/** Why work failed. Both the job and the node that requested the work publish it. */
export type Failure = Readonly<{ message: string; code?: string | undefined; blocker?: Blocker | undefined }>;
