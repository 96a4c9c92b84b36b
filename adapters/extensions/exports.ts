// What this group adds to "heddle".

export type { Activity as ActivityState } from "../../domain/extensions/activity/activity.ts";
export { WebhookDelivery } from "../../domain/extensions/activity/webhook.ts";
export type { DynamicType } from "../../domain/extensions/dynamic-type/dynamic-type.ts";
export type { Finding } from "../../domain/extensions/finding/finding.ts";
export type { RepositorySettings } from "../../domain/extensions/github/connection.ts";
export { LogonActionNode, UserProfile } from "../../domain/extensions/logon/logon.ts";
export type { Message, Thread } from "../../domain/extensions/thread/thread.ts";
export { type ActivityType, defineActivityType } from "../../services/extensions/activities/definition.ts";
export { fileFinding } from "../../services/extensions/finding/findings.ts";
export { defineLogonAction, type LogonAction } from "../../services/extensions/logon/actions.ts";
export type { LogonReport } from "../../services/extensions/logon/logons.ts";
export type { Responder, Round } from "../../services/extensions/threads/responder.ts";
export { connectRepository } from "./github/repositories.ts";
export { openAiResponder } from "./responders/openai.ts";
