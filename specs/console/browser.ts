import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pino } from "pino";
import { type Browser, chromium, type Page } from "playwright-core";
import { install } from "../support/installation.ts";
import { afterwards } from "../support/scratch.ts";

const onPath = (name: string) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));

const executablePath =
  process.env.HEDDLE_TEST_CHROMIUM ||
  ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);

if (!executablePath) {
  process.stderr.write("The console's browser specs are skipped: put chromium on PATH, or set HEDDLE_TEST_CHROMIUM.\n");
}

export const inChromium = executablePath ? describe : describe.skip;

/** Long, because it only has to catch a hang and the machine may be busy. */
const TIMEOUT_MS = 90_000;

/** Starts a host, and a browser in which each person has a separate session. */
export async function openConsole(options: object) {
  const mesh = await (await install()).open(options);
  const { url } = await mesh.serve({ port: 0, log: pino({ enabled: false }) });
  const browser: Browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  afterwards(() => browser.close());
  /** Console errors, uncaught exceptions, policy violations, alerts, and requests to other origins. */
  const faults: string[] = [];

  async function visitor(width = 1280): Promise<Page> {
    const context = await browser.newContext({ baseURL: url, viewport: { width, height: 800 } });
    afterwards(() => context.close());
    context.setDefaultTimeout(TIMEOUT_MS);
    await context.addInitScript(
      `addEventListener("securitypolicyviolation", (event) => console.error(event.violatedDirective))`,
    );
    const page = await context.newPage();
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("request", (request) => request.url().includes(url) || faults.push(request.url()));
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "confirm") faults.push(dialog.message());
      return dialog.accept();
    });
    return page;
  }

  async function signIn(user: string, width?: number): Promise<Page> {
    const page = await visitor(width);
    await page.goto(await mesh.loginLink(user));
    await page.getByRole("navigation", { name: "Sections" }).waitFor();
    return page;
  }

  return { mesh, faults, visitor, signIn };
}

type Scope = Pick<Page, "getByRole" | "getByLabel" | "getByText">;

export const follow = (scope: Scope, name: string | RegExp) => scope.getByRole("link", { name, exact: true }).click();

export const press = (scope: Scope, name: string) => scope.getByRole("button", { name, exact: true }).click();

export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

export const sees = (scope: Scope, text: string | RegExp) => scope.getByText(text, { exact: true }).first().waitFor();

export const openSection = (page: Page, title: string) =>
  page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: title }).click();

export async function fill(scope: Scope, fields: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(fields)) await scope.getByLabel(label, { exact: true }).fill(value);
}
