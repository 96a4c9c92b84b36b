import type { ComponentChildren } from "preact";
import { hrefOf } from "../route.ts";
import { inWords, momentOf, shortened } from "../words.ts";

/** The statuses that get each colour. */
export type Tones = Readonly<Partial<Record<"good" | "busy" | "wait" | "bad", readonly string[]>>>;

const TONES: Tones = {
  good: ["succeeded", "passed", "active", "granted", "completed"],
  busy: ["running", "question"],
  wait: ["parked", "paused", "pending", "blocked", "unheard", "approval"],
  bad: ["failed", "denied", "rejected", "refused"],
};

export function Status({ is, tones = {} }: Readonly<{ is: string; tones?: Tones }>) {
  const [tone = ""] =
    [TONES, tones].flatMap((one) => Object.entries(one)).find(([, statuses]) => statuses.includes(is)) ?? [];
  return <span class={`status ${tone}`}>{inWords(is)}</span>;
}

/** With `isClock`, it shows only the time of day, and puts the date in a tooltip. */
export const Time = ({ at, isClock }: Readonly<{ at: string | number; isClock?: boolean }>) => (
  <time dateTime={new Date(at).toISOString()} title={isClock ? momentOf(at) : undefined}>
    {isClock ? new Date(at).toLocaleTimeString() : momentOf(at)}
  </time>
);

/** A list of names and values. Entries without a value are left out. */
export const Facts = ({ facts }: Readonly<{ facts: Readonly<Record<string, ComponentChildren>> }>) => (
  <dl class="facts">
    {Object.entries(facts)
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

export const Json = ({ value }: Readonly<{ value: unknown }>) => <pre>{JSON.stringify(value, null, 2)}</pre>;

export const NodeLink = ({ page, path }: Readonly<{ page: "job" | "history"; path: string }>) => (
  <a href={hrefOf(page, { path })} title={path}>
    {shortened(path)}
  </a>
);

export const HistoryButton = ({ path }: Readonly<{ path: string }>) => (
  <a class="button" href={hrefOf("history", { path })}>
    History
  </a>
);
