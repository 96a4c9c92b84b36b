const FIGURES = [
  { key: "perSec", unit: "a second", speedOf: (rate) => rate },
  { key: "right", unit: "files right", speedOf: (count) => count },
  { key: "p50Ms", unit: "ms, p50", speedOf: (ms) => 1 / ms },
  { key: "p99Ms", unit: "ms, p99", speedOf: (ms) => 1 / ms },
];
const HEADINGS = ["Workload", "System", "Figure", "Unit", "Against the best peer", "Other CPU"];

/** The fastest system first. A ratio over 1 is in Heddle's favour, for latencies too. */
function rowsOf(lines, { key, unit, speedOf }) {
  const speed = (line) => speedOf(line[key]);
  const ranked = lines.filter((line) => key in line).toSorted((a, b) => speed(b) - speed(a));
  const best = ranked.find(({ peer }) => peer !== "heddle");
  return ranked.map((line) => [
    line.workload,
    [line.peer, line.variant].filter(Boolean).join(", "),
    line[key].toLocaleString("en"),
    unit,
    best && line.peer === "heddle" ? `${(speed(line) / speed(best)).toFixed(2)}×` : "",
    "otherCpuPct" in line ? `${line.otherCpuPct}%` : "",
  ]);
}

/** Markdown, padded so that it also reads in a terminal. */
export function tableOf(workloads, lines) {
  const linesOf = (workload) => lines.filter((line) => line.workload === workload);
  const rows = workloads.flatMap((workload) => FIGURES.flatMap((figure) => rowsOf(linesOf(workload), figure)));
  const widths = HEADINGS.map((heading, column) => Math.max(heading.length, ...rows.map((row) => row[column].length)));
  return [HEADINGS, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}
