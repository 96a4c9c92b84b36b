import type { Kernel } from "../../kernel/kernel.ts";
import type { Compiler } from "./compiler.ts";
import type { Releases } from "./releases.ts";

export type TypesHost = Kernel & Readonly<{ compiler: Compiler; releases: Releases }>;
