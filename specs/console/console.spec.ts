import { readFileSync } from "node:fs";
import { defineJob, defineNodeType, z } from "../../adapters/sdk/index.ts";
import { mailOf } from "../documents/support/documents.ts";
import { range, scratchFolder } from "../support/scratch.ts";
import { card, fill, follow, inChromium, openConsole, openSection, press, sees } from "./browser.ts";

const SCRIPT = "<script>alert('text')</script>";
const FILE_NAME = "<img src=x onerror=alert(1)>.txt";
const FIRM = "Fenwick <i>Boilers</i> Ltd";

const LETTER = `Dear Mr Okafor,

The boiler in the cellar has been leaking since Monday. ${FIRM} will repair it under the order DOC-2027-0031.
${SCRIPT}

Kind regards,
Ada Finch
`;

const FILES = {
  [`post/${FILE_NAME}`]: LETTER,
  "post/copies/boiler.txt": LETTER,
  "post/DOC-2027-0031.eml": mailOf({
    subject: "Your order",
    text: "Please find the price list attached.",
    attachments: [{ name: "prices.txt", bytes: Buffer.from("A desk costs 200 pounds, and a chair 80.") }],
  }),
};

let isBankUp = false;

const refund = defineJob("refund")
  .retries({ attemptsMax: 1 })
  .run(async (job) => {
    const answer = await job.ask("account", {
      to: "dev",
      question: "Where should the refund go?",
      answer: z.object({
        account: z.string().min(8),
        amount: z.number(),
        urgent: z.boolean(),
        note: z.string().optional(),
      }),
    });
    await job.log("Calling the bank.");
    return job.step("pay", () => {
      if (!isBankUp) throw new Error("The bank does not answer.");
      return answer;
    });
  });

const hold = defineJob("hold")
  .queue("desk")
  .run(async (job) => void (await job.waitForAny("release", [{ signal: "release" }])));

const Account = defineNodeType("Account", z.object({ balance: z.number() }));

inChromium("the console", () => {
  let host: Awaited<ReturnType<typeof openConsole>>;

  beforeAll(async () => {
    const stores = { shares: { kind: "folder", path: scratchFolder(FILES) } };
    host = await openConsole({ stores, jobs: [refund, hold], types: [Account] });
    const { mesh } = host;
    for (const user of ["ana", "ben", "cleo", "dev"]) await mesh.access.createUser(user);
    await mesh.access.grant("Admin", "ana", "Admin");
    await mesh.access.createPartition("acme", { owner: "ben" });
    await mesh.as("ben").access.grant("acme", "cleo", "Editor");
  });

  afterEach(() => expect(host.faults.splice(0)).toEqual([]));

  test("an admin without rights attaches a container, its owner approves, and a member corrects a label", async () => {
    const { mesh, signIn } = host;
    const admin = await signIn("ana");
    await openSection(admin, "Storage");
    await follow(admin, "Attach a container");
    await fill(admin, { Container: "post", Name: "letters", Partition: "acme" });
    await press(admin, "Attach");
    const binding = card(admin, "letters");
    await press(binding, "Start");
    await sees(binding, "Parked");

    // These two are open before anything has happened, and are never reloaded.
    const approver = await signIn("ben");
    await openSection(approver, "Inbox");
    await sees(approver, "Your inbox is empty");
    const member = await signIn("cleo");
    await sees(member, "No documents that you can read");

    await binding.getByLabel("ben").check();
    await press(binding, "Ask for approval");
    await sees(binding, /^Waiting for ben to approve/);
    await sees(approver, /Create the content table of letters in acme/);
    await press(approver, "Approve");
    await sees(approver, "Your inbox is empty");
    await sees(binding, "Done");
    await sees(binding, "3 of 3 documents");

    await sees(member, "prices.txt");
    await fill(member, { "Search for": "boiler" });
    await member.keyboard.press("Enter");
    const best = member.getByRole("list", { name: "Results" }).getByRole("listitem").first();
    expect(await best.locator("mark").first().textContent()).toBe("boiler");
    expect(await best.textContent()).toContain(SCRIPT);
    await follow(best, FILE_NAME);
    await member.getByRole("heading", { name: FILE_NAME }).waitFor();
    const [text, labels] = [card(member, "Text"), card(member, "Labels")];
    expect(await text.textContent()).toContain(SCRIPT);
    expect(await member.getByRole("list", { name: "Duplicates" }).textContent()).toBe("copies/boiler.txt");

    await press(labels, "Change Ada Finch");
    await labels.getByRole("combobox", { name: "Role" }).selectOption("mentioned");
    await press(labels, "Save");
    await sees(labels, "Mentioned · corrected");
    await labels.getByText("Fill in a field").click();
    await labels.getByRole("combobox", { name: "Field" }).selectOption("total");
    await fill(labels, { "Value of the field": "1.204,50 €" });
    await press(labels, "Fill in");
    await sees(labels, "1204.50 EUR");
    await press(labels, "Change Total");
    await press(labels, "No value");
    await labels.getByText("1204.50 EUR").waitFor({ state: "detached" });
    await labels.getByText("Add a missing label").click();
    await labels.getByLabel("What it is").selectOption("organisation");
    await fill(labels, { "Exact text in the document": FIRM });
    await press(labels, "Add");
    await sees(labels, FIRM);
    await text.locator("mark", { hasText: FIRM }).waitFor();
    expect(await member.locator("main :is(script, img, i)").count()).toBe(0);
    expect(await mesh.as("ben").documents.get(FILE_NAME)).toMatchObject({
      persons: expect.arrayContaining([{ name: "Ada Finch", role: "mentioned" }]),
      organisations: expect.arrayContaining([FIRM]),
    });

    const [original] = await Promise.all([member.waitForEvent("download"), press(member, "Download the original")]);
    expect(readFileSync(await original.path(), "utf8")).toBe(LETTER);

    await admin.goto(member.url());
    await sees(admin, "Not found");
    await openSection(admin, "Documents");
    await sees(admin, "No documents that you can read");
    await fill(admin, { "Search for": "boiler" });
    await press(admin, "Search");
    await sees(admin, "No document matches");

    await follow(member, "DOC-2027-0031");
    await follow(member, "DOC-2027-0031.eml");
    await follow(member.getByRole("list", { name: "Attachments" }), "prices.txt");
    await sees(member, /A desk costs 200 pounds/);

    const colleague = await signIn("dev");
    await openSection(colleague, "Inbox");
    const job = await mesh.as("dev").jobs.enqueue(refund, undefined, { partition: "dev" });
    await fill(colleague, { Account: "short", Amount: "12.5" });
    await colleague.getByLabel("Urgent").selectOption("Yes");
    await press(colleague, "Send answer");
    await colleague.getByRole("alert").waitFor();
    await fill(colleague, { Account: "CH93 0076" });
    await press(colleague, "Send answer");
    await sees(colleague, /The bank does not answer/);
    isBankUp = true;
    await press(colleague, "Retry");
    await sees(colleague, "Your inbox is empty");
    expect(await job.result()).toEqual({ account: "CH93 0076", amount: 12.5, urgent: true });

    await openSection(colleague, "Jobs");
    await follow(colleague, "refund");
    for (const entry of [
      "Waits for an answer from dev.",
      "Failed in attempt 1",
      "Retried by dev",
      "Step “pay” finished",
    ]) {
      await sees(card(colleague, "Timeline"), entry);
    }
    await sees(card(colleague, "Log"), "Calling the bank.");
  });

  test("a global admin approves a new partition, which goes to the named owner", async () => {
    await host.mesh.storage.attach({
      name: "new",
      store: "shares",
      container: "new",
      create: true,
      partition: "legal",
    });
    const page = await host.signIn("owner");
    await openSection(page, "Storage");
    const binding = card(page, "new");
    await fill(binding, { "Owner of the new partition": "ben" });
    await press(binding, "Start");
    await binding.getByRole("checkbox", { name: "owner" }).check();
    await press(binding, "Ask for approval");
    await openSection(page, "Inbox");
    await press(page, "Approve");
    await openSection(page, "Storage");
    await sees(binding, "Done");
    expect(await host.mesh.access.partitions()).toContainEqual({ name: "legal", owner: "ben" });
  });

  test("a long job list has pages with shareable addresses, a job can be cancelled, and a queue can be paused", async () => {
    const { mesh, signIn } = host;
    await mesh.jobs.enqueueAll(
      hold,
      range(30).map(() => undefined),
    );
    const page = await signIn("owner");
    await page.goto("/jobs?type=hold");
    await follow(page, "Next page");
    await page.reload();
    await sees(page, "First page");
    const jobs = page.getByRole("link", { name: "hold", exact: true });
    expect(await jobs.count()).toBe(5);

    await jobs.first().click();
    await sees(card(page, "Summary"), "Waits for the signal “release”.");
    await press(page, "Cancel");
    await sees(page, "Cancelled by owner");

    await page.goto("/queues");
    await press(page, "Pause desk in default");
    await sees(page, "Paused");
    await press(page, "Resume desk in default");
    await page.getByRole("button", { name: "Pause desk in default" }).waitFor();
  });

  test("history shows each change live, and the state at any revision", async () => {
    const account = host.mesh.node(Account, "default/accounts/a&b #1");
    await account.create({ balance: 100 });
    const page = await host.signIn("owner");
    await page.goto("/history?type=Account");
    await follow(page, account.path);
    await sees(page, "Revision 0");
    await account.update(() => ({ balance: 250 }));
    await sees(card(page, "State now"), /"balance": 250/);
    expect(await page.getByRole("deletion").textContent()).toBe("100");
    await follow(page, "Revision 0");
    await sees(card(page, "State at revision 0"), /"balance": 100/);
  });

  test("a partition's Admin grants a role and defines a label, and a page that was refused opens without a reload", async () => {
    await host.mesh.as("ben").node(Account, "ben/savings").create({ balance: 7 });
    const [admin, guest] = [await host.signIn("ben"), await host.signIn("dev")];
    await guest.goto("/history?path=ben/savings");
    await sees(guest, "You have no access to this");
    await admin.goto("/grants?scope=ben");
    await fill(admin, { "User, service or group": "dev", Role: "Viewer" });
    await press(admin, "Save");
    await sees(guest, /"balance": 7/);
    await press(admin, "Remove Viewer of dev");
    await sees(guest, "You have no access to this");

    await admin.goto("/taxonomy?partition=ben");
    const types = card(admin, "Types of documents");
    await types.getByText("Add a type").click();
    await fill(types, {
      Name: "recipe",
      Description: "How to cook a dish.",
      Examples: "Whisk two eggs.\n---\nBake for an hour.",
    });
    await press(types, "Save");
    await sees(types, "How to cook a dish.");
    const { messageTypes } = await host.mesh.as("ben").taxonomy.get({ partition: "ben" });
    expect(messageTypes.find(({ name }) => name === "recipe")?.examples).toEqual([
      "Whisk two eggs.",
      "Bake for an hour.",
    ]);
  });

  test("every section can be reached by keyboard, fits 375 pixels, and labels its fields", async () => {
    const page = await host.signIn("owner", 375);
    const titles = ["Documents", "Inbox", "Storage", "Jobs", "History", "Taxonomy", "Access", "Spec runs"];
    const focused = page.locator("nav[aria-label=Sections] :focus");
    for (const title of titles) {
      await page.getByRole("link", { name: "Skip to the content" }).focus();
      while (!(await focused.allTextContents())[0]?.startsWith(title)) await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await page.getByRole("heading", { level: 1, name: title }).waitFor();
      await page.waitForFunction(() => !document.querySelector(".loading"));
      const found = await page.evaluate(() => ({
        width: document.documentElement.scrollWidth,
        unlabelled: [...document.querySelectorAll<any>("input, select, textarea")].filter(
          ({ labels }) => labels.length === 0,
        ).length,
        isFocusInMain: document.activeElement?.tagName === "MAIN",
      }));
      expect({ title, ...found }).toEqual({ title, width: 375, unlabelled: 0, isFocusInMain: title !== "Documents" });
    }
  });

  test("a visitor without a session, and a user whose session ends, see only how to sign in", async () => {
    const visitor = await host.visitor();
    await visitor.goto("/jobs");
    await sees(visitor, "You are signed out");
    const page = await host.signIn("cleo");
    const otherTab = await page.context().newPage();
    await otherTab.goto("/inbox");
    await sees(otherTab, "Your inbox is empty");
    await press(page, "Sign out");
    for (const tab of [page, otherTab]) await sees(tab, "You are signed out");
    // The browser logs each 401 response as an error.
    expect(host.faults.splice(0).filter((fault) => !fault.includes("401"))).toEqual([]);
  });
});
