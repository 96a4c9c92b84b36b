// Usage: node infra/reference.mjs [FOLDER]
// Writes the reference pages, by default into docs/reference, from the definitions in the current build.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { EXIT, EXIT_MEANINGS, USAGE_ERRORS } from "../dist/adapters/cli/exit.js";
import { createProgram } from "../dist/adapters/cli/program.js";
import { STATUSES } from "../dist/adapters/http/problem.js";
import { ERROR_CODES } from "../dist/domain/kernel/error-codes.js";

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => `${cell}`.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (head, rows) => [head, head.map(() => "-"), ...rows].map(row).join("\n");

/** Turns the plain text of a help message into a Markdown sentence. */
const sentence = (help) =>
  help
    .replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase())
    .replace(/(?<![\w-])--[a-z][a-z-]*|\bHEDDLE_\w+|[\w/.]*[*_<][^\s,;)]*|\{.*\}/g, code)
    .replace(/(?<!\.)$/, ".");

/** Lists a command's arguments and options with the texts that --help shows. */
function parametersOf(command) {
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter(({ long }) => long !== "--help" || !command.parent);
  const item = (term, text) => `- ${code(term)}${text && `: ${sentence(text)}`}`;
  return [
    ...help.visibleArguments(command).map((one) => item(one.name(), help.argumentDescription(one))),
    ...options.map((one) => item(one.flags, `${help.optionDescription(one)}${one.mandatory ? " (required)" : ""}`)),
  ].join("\n");
}

/** The subcommands that --help lists, in its order, without Commander's own `help`. */
const subcommandsOf = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((one) => command.commands.includes(one));

const fullName = (command) => (command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name());

function commandSection(command, level) {
  const subcommands = subcommandsOf(command);
  const options = command.options.length > 0 ? ["[options]"] : [];
  const usage = [fullName(command), ...options, command.usage().replace("[options]", "").trim()].join(" ").trim();
  return [
    `${"#".repeat(level)} ${fullName(command)}`,
    sentence(command.description()),
    usage !== fullName(command) && subcommands.length === 0 && `\`\`\`text\n${usage}\n\`\`\``,
    parametersOf(command),
    ...subcommands.flatMap((one) => commandSection(one, level + 1)),
  ];
}

function cliPage() {
  const program = createProgram(() => {});
  const commands = subcommandsOf(program);
  const titleOf = (command) => command.helpGroup().replace(/:$/, "");
  const groups = [...new Set(commands.map(titleOf))].map((title) => ({
    title,
    members: commands.filter((command) => titleOf(command) === title),
  }));
  const link = (command) => `[${code(command.name())}](#heddle-${command.name()})`;
  return [
    "# Commands",
    "This page lists every command of the CLI, as `heddle COMMAND --help` describes it. `<name>` is required, and " +
      "`[name]` is optional. In a checkout, run `npm run -s heddle -- COMMAND`.",
    groups.map(({ title, members }) => `- **${title}:** ${members.map(link).join(", ")}`).join("\n"),
    "## Global options",
    "Every command takes these options. Most have an [environment variable](settings.md).",
    parametersOf(program),
    "## Exit codes",
    table(
      ["Code", "Meaning"],
      EXIT_MEANINGS.map(([exitCode, meaning]) => [exitCode, sentence(meaning)]),
    ),
    ...groups.flatMap(({ title, members }) => [`## ${title}`, ...members.flatMap((one) => commandSection(one, 3))]),
  ];
}

/** Finds the settings in the source, so that each is declared only beside the code that reads it. */
async function declaredSettings() {
  const files = readdirSync("adapters", { recursive: true }).filter((file) => file.endsWith(".ts"));
  const settings = [];
  for (const file of files.sort()) {
    for (const [, name] of readFileSync(join("adapters", file), "utf8").matchAll(/^export const (\w+): Setting =/gm)) {
      settings.push((await import(pathToFileURL(join("dist/adapters", file.replace(/\.ts$/, ".js")))))[name]);
    }
  }
  return settings;
}

const FIRST_TOPICS = ["Storing data", "The CLI", "Serving"];

function settingSection({ name, meaning, details = "", default: unset = "none", flag, option }) {
  const facts = [
    `Default: ${unset}`,
    flag && `Flag: ${code(flag)}`,
    option && `Option of \`openMesh\`: ${code(option)}`,
  ];
  return [`### ${code(name)}`, `${meaning} ${details}`, facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join("\n")];
}

async function settingsPage() {
  const settings = await declaredSettings();
  const topics = new Set([...FIRST_TOPICS, ...settings.map(({ topic }) => topic).sort()]);
  return [
    "# Settings",
    "Heddle runs with no settings. These environment variables change its defaults. A flag or an option of `openMesh` " +
      "overrides its variable, and an empty variable counts as not set. `heddle serve` reads those under " +
      "[Serving](#serving). [`heddle doctor`](../doctor.md) checks the settings of a host.",
    ...[...topics].flatMap((topic) => [
      `## ${topic}`,
      ...settings.filter((setting) => setting.topic === topic).flatMap(settingSection),
    ]),
  ];
}

function errorsPage() {
  const section = ([name, { meaning, advice }]) => [
    `## ${name}`,
    meaning,
    `- What to do: ${advice}\n- HTTP status: ${STATUSES[name]}`,
  ];
  return [
    "# Error codes",
    "The SDK throws a `HeddleError`, and the [HTTP API](../http.md#call-the-api) answers with " +
      "`application/problem+json`. Both carry one of these codes. Check the `code`, which is stable, and not the " +
      "message, which may change.",
    `The CLI prints the message, and [exits](cli.md#exit-codes) with ${EXIT.failure}. It exits with ${EXIT.usage} for ` +
      `${new Intl.ListFormat("en-GB").format(USAGE_ERRORS.map(code))}.`,
    ...Object.entries(ERROR_CODES).flatMap(section),
  ];
}

const NOTICE = "<!-- Generated by `npm run reference`. Change the definitions in the source, and not this page. -->";

const folder = process.argv[2] ?? "docs/reference";
mkdirSync(folder, { recursive: true });
const pages = { "cli.md": cliPage(), "settings.md": await settingsPage(), "errors.md": errorsPage() };
for (const [name, [title, ...blocks]] of Object.entries(pages)) {
  const format = ["node_modules/@biomejs/biome/bin/biome", "format", `--stdin-file-path=docs/reference/${name}`];
  const input = `${[title, NOTICE, ...blocks].filter(Boolean).join("\n\n")}\n`;
  writeFileSync(join(folder, name), execFileSync(process.execPath, format, { input }));
}
