import { randomUUID } from "node:crypto";
import { BareRepository } from "./bare-repository.ts";
import { Hooks } from "./hooks.ts";

export type Comment = { id: number; body: string; user: { login: string }; created_at: string };

/** An issue, or with `pull` a pull request. */
export type Item = {
  number: number;
  state: "open" | "closed";
  title: string;
  body: string;
  user: { login: string };
  labels: { name: string }[];
  updated_at: string;
  events: object[];
  comments: Comment[];
  threads: { isResolved: boolean; comments: Comment[] }[];
  reviews: object[];
  pull?: { branch: string; base: string; draft: boolean; merged: boolean; isFork: boolean };
};

/** One attempt of a workflow run with one job. `log` is null where GitHub has none. */
export type Check = {
  id: number;
  run: number;
  attempt: number;
  name: string;
  sha: string;
  startedAt: string;
  conclusion: string | null;
  steps: number;
  log: string | null;
  /** What started the run. Default: a push. */
  event?: string | undefined;
  /** The id of the run's workflow. Default: 1. */
  workflow?: number | undefined;
};

type NewItem = Readonly<{ title?: string; body?: string; author?: string }>;
type NewPull = NewItem & Readonly<{ branch: string; base?: string; draft?: boolean; isFork?: boolean }>;
type Outcome = Readonly<{
  name?: string;
  conclusion?: string;
  log?: string | null;
  steps?: number;
  event?: string;
  workflow?: number;
}>;

/** Has write access. Anyone else may only read. */
export const WRITER = "writer";

/** One repository on GitHub. Its methods are what people and runners do there. */
export class World {
  readonly name: string;
  readonly git: BareRepository;
  readonly hooks = new Hooks();
  readonly token = `ghp_${randomUUID().replaceAll("-", "")}`;
  readonly items = new Map<number, Item>();
  readonly checks: Check[] = [];
  /** All that callers of the API have changed or asked of a model, in order. */
  readonly actions: string[] = [];
  heads = new Map<string, string>();
  /** Template payloads by event. Each delivery's own fields are merged over them. */
  payloads: Readonly<Record<string, Record<string, unknown>>> = {};
  #lastId = 1_000;

  constructor(name: string, folder: string) {
    this.name = name;
    this.git = new BareRepository(folder);
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** The time advances by one second with each event. */
  now(): string {
    return new Date(Date.UTC(2030, 0) + this.nextId() * 1_000).toISOString().replace(".000", "");
  }

  item(number: number): Item {
    const item = this.items.get(number);
    if (!item) throw Object.assign(new Error("Not Found"), { statusCode: 404 });
    return item;
  }

  shaOf(branch: string): string {
    return this.heads.get(branch) ?? "";
  }

  /** A new branch starts from main. */
  commit(branch: string, files: Readonly<Record<string, string>>): void {
    this.git.commit(branch, this.heads.get(branch) ?? this.heads.get("main"), files);
    this.notePushes();
  }

  /** Returns the branches that have moved. */
  notePushes(): readonly string[] {
    const before = this.heads;
    this.heads = this.git.heads();
    const moved = [...this.heads.keys()].filter((branch) => before.get(branch) !== this.heads.get(branch));
    for (const item of this.items.values())
      if (item.pull && moved.includes(item.pull.branch)) this.changed(item, "synchronize");
    return moved;
  }

  openIssue({ title = "Trouble", body = "", author = WRITER }: NewItem, pull?: Item["pull"]): number {
    const number = this.items.size + 1;
    const lists = { labels: [], events: [], comments: [], threads: [], reviews: [] };
    const item: Item = { number, state: "open", title, body, user: { login: author }, updated_at: "", pull, ...lists };
    this.items.set(number, item);
    this.changed(item, "opened");
    return number;
  }

  openPull({ branch, base = "main", draft = false, isFork = false, ...rest }: NewPull): number {
    return this.openIssue(rest, { branch, base, draft, isFork, merged: false });
  }

  label(number: number, name: string): void {
    const item = this.item(number);
    item.labels.push({ name });
    item.events.push({ id: this.nextId(), event: "labeled", label: { name } });
    this.changed(item, "labeled");
  }

  close(number: number): void {
    this.changed(Object.assign(this.item(number), { state: "closed" }), "closed");
  }

  /** By fast-forward. */
  merge(number: number): void {
    const { pull } = this.item(number);
    if (!pull) throw new Error(`#${number} is not a pull request.`);
    pull.merged = true;
    this.git.git(["update-ref", `refs/heads/${pull.base}`, this.shaOf(pull.branch)]);
    this.notePushes();
    this.close(number);
  }

  newComment(body: string, login: string): Comment {
    return { id: this.nextId(), body, user: { login }, created_at: this.now() };
  }

  /** A review comment, which opens a thread or replies in one. Returns its id. */
  remark(number: number, body: string, author = WRITER, inReplyTo?: number): number {
    const item = this.item(number);
    const comment = this.newComment(body, author);
    const thread = item.threads.find(({ comments }) => comments[0]?.id === inReplyTo);
    if (thread) thread.comments.push(comment);
    else item.threads.push({ isResolved: false, comments: [comment] });
    this.#emit("pull_request_review_comment", "created", "pull_request", { number });
    return comment.id;
  }

  review(number: number, state: string, body: string, login = WRITER): void {
    const { pull, reviews } = this.item(number);
    const commit = this.shaOf(pull?.branch ?? "");
    reviews.push({ id: this.nextId(), state, body, user: { login }, submitted_at: this.now(), commit_id: commit });
    this.#emit("pull_request_review", "submitted", "pull_request", { number });
  }

  /** Finishes the pending re-run with this name, or a first attempt if there is none. */
  finishCheck(
    branch: string,
    { name = "test", conclusion = "failure", log = "", steps = 3, event, workflow }: Outcome = {},
  ): void {
    const sha = this.shaOf(branch);
    const waiting = this.checks.find((one) => one.sha === sha && one.name === name && one.conclusion === null);
    Object.assign(waiting ?? this.beginCheck({ run: this.nextId(), attempt: 1, name, sha }), {
      conclusion,
      log,
      steps,
      event,
      workflow,
    });
    this.#emit("workflow_run", "completed", "workflow_run", { head_sha: sha, head_branch: branch, conclusion });
  }

  beginCheck(attempt: Pick<Check, "run" | "attempt" | "name" | "sha">): Check {
    const check = { ...attempt, id: this.nextId(), startedAt: this.now(), conclusion: null, steps: 0, log: null };
    this.checks.push(check);
    return check;
  }

  /** Really runs the branch's test.mjs. */
  runTests(branch: string): void {
    const { hasPassed, log } = this.git.run(this.shaOf(branch), "test.mjs");
    this.finishCheck(branch, { conclusion: hasPassed ? "success" : "failure", log });
  }

  changed(item: Item, action: string): void {
    item.updated_at = this.now();
    const [event, key] = item.pull ? ["pull_request", "pull_request"] : ["issues", "issue"];
    this.#emit(event, action, key, { number: item.number });
  }

  #emit(event: string, action: string, key: string, facts: object): void {
    const payload = this.payloads[event] ?? {};
    const repository = Object.assign({}, payload.repository, { full_name: this.name, default_branch: "main" });
    this.hooks.emit(event, { ...payload, action, repository, [key]: Object.assign({}, payload[key], facts) });
  }
}
