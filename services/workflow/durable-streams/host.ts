import type { Kernel } from "../../kernel/kernel.ts";
import type { Producers } from "./producers.ts";
import type { Subscribers } from "./subscribers.ts";

export type StreamsHost = Kernel & Readonly<{ producers: Producers; subscribers: Subscribers }>;
