// Takes measurements, and compares them with their targets.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { openMesh } from "heddle";
import { connectMesh } from "heddle/client";
import { packageFile } from "../../../dist/adapters/kernel/package-files.js";
import { Order, ship } from "./store.mjs";

const GROWTH_MAX = 12;
/** The limits for a call that should not depend on the amount of data. Below `noiseMs`, a ratio is mostly noise. */
const FLAT = { growthMax: 3, noiseMs: 10 };

/** With CLOCK=cpu, this is the process's CPU time, which other load on the machine hardly affects. */
const nowMs = () =>
  process.env.CLOCK === "cpu" ? (process.cpuUsage().user + process.cpuUsage().system) / 1_000 : performance.now();

export async function msOf(work) {
  const startMs = nowMs();
  await work();
  return nowMs() - startMs;
}

export async function medianMs(inputs, work) {
  const times = [];
  for (const input of inputs) times.push(await msOf(() => work(input)));
  return times.sort((a, b) => a - b)[times.length >> 1];
}

// A target checks a figure from the large store, given the same figure from the small store.
export const under = (max) => ({ text: `< ${max}`, holds: (large) => large < max });
export const atLeast = (min) => ({ text: `≥ ${min}`, holds: (large) => large >= min });
export const linear = { text: `≤ ${GROWTH_MAX}× small`, holds: (large, small) => large <= GROWTH_MAX * small };
export const flat = {
  text: "no growth",
  holds: (large, small) => large <= Math.max(FLAT.noiseMs, FLAT.growthMax * small),
};

/** A figure is `[name, value, target]`. */
export function report(group, small, large) {
  const cell = (value) =>
    (value?.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 }) ?? "").padStart(9);
  console.log(`\n${group.padEnd(52)}${"small".padStart(9)}${"large".padStart(9)}  target`);
  for (const [at, [name, value, { text, holds }]] of large.entries()) {
    const isMet = holds(value, small[at]?.[1]);
    console.log(`  ${name.padEnd(50)}${cell(small[at]?.[1])}${cell(value)}  ${text}${isMet ? "" : "  MISSED"}`);
    if (!isMet) process.exitCode = 1;
  }
}

export const heddle = ({ data }, ...words) =>
  promisify(execFile)(process.execPath, [packageFile("dist/bundle/cli/main.js"), ...words, "--data", data, "--json"], {
    maxBuffer: 2 ** 30,
  });

/** `work` gets the mesh of a host with default settings, and a way to reach that host over HTTP as any user. */
export async function withHost({ data }, work) {
  const mesh = await openMesh({ data, types: [Order], jobs: [ship] });
  try {
    const { url } = await mesh.serve({ port: 0 });
    const connect = async (user) => connectMesh({ url, token: (await mesh.as(user).tokens.create()).token });
    await mesh.jobs.list({ limit: 1 });
    return await work(mesh, connect);
  } finally {
    await mesh.close();
  }
}
