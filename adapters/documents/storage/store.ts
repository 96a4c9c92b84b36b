import type { FolderIdentity } from "../../../domain/documents/binding/container.ts";
import { HeddleError, messageOf } from "../../../domain/kernel/errors.ts";
import type { ContainerReader } from "../../../services/documents/ports/storage.ts";

/** One configured store. The names that it is given have passed its `names` rule. */
export interface Store {
  readonly names: Readonly<{ pattern: RegExp; rule: string }>;
  containers(): Promise<readonly string[]>;
  create(name: string): Promise<void>;
  check(name: string, credential: string | undefined): Promise<void>;
  /** Only where containers are local folders. */
  identify?(name: string): Promise<FolderIdentity | undefined>;
  open(name: string, credential: string | undefined): ContainerReader;
}

/** Rethrows any error as `Unavailable`, since an ingest handles every problem with a container by waiting. */
export function unavailable(error: unknown): never {
  throw new HeddleError("Unavailable", messageOf(error));
}
