import type { Ask, Models, RemoteModel } from "../../../services/documents/ports/models.ts";

/** `ask` queues with other documents' requests. `askNow` skips the queue, for a query that someone is waiting for. */
export type Asks = Readonly<{ ask: Ask; askNow: Ask }>;

/** What differs between the kinds of remote model. */
export type Adapter = Pick<RemoteModel, "check"> & Readonly<{ over(models: Models, asks: Asks): Models }>;

/** How many requests one host has open at one model. */
export const REQUESTS_AT_ONCE = 4;
