// What the adapters of a module may import of the workflow group. "heddle/module" exports it to users.

export * from "../../services/workflow/public.ts";
export { approvalsModule } from "./approvals/module.ts";
