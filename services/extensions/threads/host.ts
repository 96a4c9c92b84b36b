import type { DocumentsHost } from "../../documents/host.ts";
import type { Kernel } from "../../kernel/kernel.ts";

export type ThreadsHost = Kernel & Pick<DocumentsHost, "models">;
