// The composition root: the modules that every host has. No other file knows them all.

export * from "./documents/modules.ts";
export { activitiesModule } from "./extensions/activities/module.ts";
export { diagnosisModule } from "./extensions/diagnosis/module.ts";
export { dynamicTypesModule } from "./extensions/dynamic-types/module.ts";
export { githubModule } from "./extensions/github/module.ts";
export { logonModule } from "./extensions/logon/module.ts";
export { specKitModule } from "./extensions/spec-kit/module.ts";
export { threadsModule } from "./extensions/threads/module.ts";
export { accessModule } from "./kernel/access/module.ts";
export { aggregatesModule } from "./kernel/aggregates/module.ts";
export { auditModule } from "./kernel/audit/module.ts";
export { changesModule } from "./kernel/changes/module.ts";
export { jobsModule } from "./kernel/jobs/module.ts";
export { nodesModule } from "./kernel/nodes/module.ts";
export { projectionsModule } from "./kernel/projections/module.ts";
export { queriesModule } from "./kernel/queries/module.ts";
export { queuesModule } from "./kernel/queues/module.ts";
export { signInModule } from "./kernel/sign-in/module.ts";
export { approvalsModule } from "./workflow/approvals/module.ts";
export { correlationModule } from "./workflow/correlation/module.ts";
export { durableStreamsModule } from "./workflow/durable-streams/module.ts";
export { inboxModule } from "./workflow/inbox/module.ts";
export { questionsModule } from "./workflow/questions/module.ts";
export { triageModule } from "./workflow/triage/module.ts";
export { watchersModule } from "./workflow/watchers/module.ts";
