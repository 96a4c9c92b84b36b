import { execFileSync } from "node:child_process";
import { appendFileSync, linkSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createStorage } from "../../../adapters/documents/storage/storage.ts";
import { parseStores } from "../../../adapters/documents/storage/store-settings.ts";
import { afterwards, range, scratchFolder, writeFiles } from "../../support/scratch.ts";
import { all, bytesOf, failureOf, pathsIn, storageWith } from "./backends.ts";

const readerOf = (path: string) => createStorage(join(path, "data"), {}).open({ kind: "folder", path });
const inArchive = (name: string) => ({ kind: "store", store: "archive", name });

test("containers are told apart by where they lie, and not by their stores' names", async () => {
  const path = scratchFolder({ "shelf/letters/2027/a.txt": "a", "shelf/bills/b.txt": "b" });
  symlinkSync(join(path, "shelf"), join(path, "link"));
  const credential = "env:UNUSED";
  const storage = createStorage(join(path, "data"), {
    room: { kind: "folder", path },
    shelf: { kind: "folder", path: join(path, "shelf") },
    link: { kind: "folder", path: join(path, "link") },
    aws: { kind: "s3", region: "eu-central-1", credential },
    gateway: { kind: "s3", region: "local", endpoint: "http://gateway.invalid", credential },
    acme: { kind: "azure", account: "acme", credential },
    twin: { kind: "azure", account: "acme", credential },
    other: { kind: "azure", account: "other", credential },
  });
  const at = (place: string) => {
    const [store, name] = place.split(" ");
    return name ? { kind: "store", store, name } : { kind: "folder", path: join(path, place) };
  };
  const expected = [
    ["shelf letters", "link letters", true],
    ["shelf letters", "room shelf", true],
    ["shelf/letters/2027", "shelf letters", true],
    ["shelf letters", "shelf bills", false],
    ["shelf letters", "aws letters", false],
    ["aws letters", "gateway letters", true],
    ["aws letters", "aws bills", false],
    ["acme letters", "twin letters", true],
    ["acme letters", "other letters", false],
    ["renamed letters", "acme letters", true],
  ];
  const found = expected.map(async ([a, b]) => [a, b, await storage.mayOverlap(at(a), at(b))]);
  expect(await Promise.all(found)).toEqual(expected);
});

describe("settings", () => {
  test("stores come from the option, else from JSON", () => {
    const json = '{"fromJson": {"kind": "s3", "region": "eu-central-1", "credential": "env:KEYS"}}';
    const stores = (given) => createStorage("/data", parseStores(given, json)).stores();
    expect(stores(undefined)).toEqual([{ name: "fromJson", kind: "s3" }]);
    expect(stores({ given: { kind: "folder", path: "/srv" } })).toEqual([{ name: "given", kind: "folder" }]);
  });

  const azure = { kind: "azure", account: "acme", credential: "env:KEY" };
  test.each([
    ["hunter2", /not JSON/],
    [{ a: { kind: "ftp" } }, /a\.kind/],
    [{ "a/b": azure }, /store's name/],
    [{ a: { ...azure, credential: undefined } }, /a\.credential/],
    [{ a: { ...azure, credential: "hunter2" } }, /env:NAME or file:PATH/],
    [{ a: { ...azure, accountKey: "hunter2" } }, /accountKey/],
    [{ a: { ...azure, endpoint: "http://127.0.0.1/?sig=hunter2" } }, /address alone/],
  ])("%j is refused with its fault, and no secret is repeated", (given, fault) => {
    const parse = () => parseStores(undefined, typeof given === "string" ? given : JSON.stringify(given));
    expect(parse).toThrow(fault);
    expect(parse).not.toThrow("hunter2");
  });

  test("an unknown store is refused with the names of the known ones", async () => {
    const storage = storageWith({ kind: "folder", path: scratchFolder() });
    expect(await failureOf(storage.containers("constructor"))).toMatchObject({
      code: "InvalidArgument",
      message: expect.stringContaining("archive"),
    });
  });
});

describe("a folder store", () => {
  test("has no link, file or data folder as a container", async () => {
    const path = scratchFolder({ "real/a": "", "data/log": "", file: "" });
    symlinkSync(scratchFolder({ private: "" }), join(path, "link"));
    const storage = createStorage(join(path, "data"), { archive: { kind: "folder", path } });
    expect(await storage.containers("archive")).toEqual(["real"]);
    for (const name of ["link", "data", "file"]) {
      await expect(storage.check(inArchive(name))).rejects.toThrow(name);
      await expect(storage.createContainer("archive", name)).rejects.toThrow(name);
      expect((await failureOf(pathsIn(storage.open(inArchive(name))))).code).toBe("Unavailable");
    }
  });

  test("may itself be reached through a link", async () => {
    const path = join(scratchFolder(), "link");
    symlinkSync(scratchFolder({ "inbox/a": "text" }), path);
    expect(`${await bytesOf(storageWith({ kind: "folder", path }).open(inArchive("inbox")), "a")}`).toBe("text");
  });

  test("whose directory is missing is unavailable, and is not created", async () => {
    const storage = storageWith({ kind: "folder", path: join(scratchFolder(), "unmounted") });
    expect((await failureOf(storage.createContainer("archive", "inbox"))).code).toBe("Unavailable");
    expect((await failureOf(storage.containers("archive"))).code).toBe("Unavailable");
  });
});

describe("a local folder", () => {
  test("refuses pipes, and links that lead outside it or into the data folder", async () => {
    const folder = scratchFolder({ "data/log": "" });
    symlinkSync(join(scratchFolder({ private: "" }), "private"), join(folder, "out"));
    symlinkSync(join(folder, "data/log"), join(folder, "in"));
    execFileSync("mkfifo", [join(folder, "pipe")]);
    const paths = ["in", "out", "pipe"];
    expect(await all(readerOf(folder).list("", ""))).toEqual(
      paths.map((path) => ({ path, problem: expect.any(String) })),
    );
    for (const path of paths) expect((await failureOf(bytesOf(readerOf(folder), path))).code).toBe("AccessDenied");
  });

  test("that vanishes during a listing is unavailable", async () => {
    const folder = scratchFolder({ "inbox/a": "", "inbox/b/c": "" });
    const entries = readerOf(join(folder, "inbox")).list("", "");
    await entries.next();
    renameSync(join(folder, "inbox"), join(folder, "elsewhere"));
    expect((await failureOf(entries.next())).code).toBe("Unavailable");
  });
});

describe("watching", () => {
  async function watched(files, listingIntervalMs?: number) {
    const folder = scratchFolder(files);
    const stop = new AbortController();
    const bursts = readerOf(folder).watch("", stop.signal, listingIntervalMs);
    afterwards(() => {
      stop.abort();
      return bursts.return();
    });
    expect((await bursts.next()).done).toBe(false);
    return { folder, bursts, stop };
  }
  /** Only waiting can show that nothing happens. This waits more than twice as long as a burst takes to settle. */
  const isQuiet = (next) => Promise.race([next.then(() => false), sleep(700, true)]);

  test("notices a changed, a new and a removed file, also in a folder that was replaced", async () => {
    const { folder, bursts } = await watched({ "sub/a": "" });
    for (const change of [
      () => appendFileSync(join(folder, "sub/a"), "more"),
      () => {
        rmSync(join(folder, "sub"), { recursive: true });
        mkdirSync(join(folder, "sub/deep"), { recursive: true });
      },
      () => writeFiles(folder, { "sub/deep/b": "" }),
      () => rmSync(join(folder, "sub/deep/b")),
    ]) {
      const next = bursts.next();
      change();
      expect((await next).done).toBe(false);
    }
  });

  test("merges the changes made while the consumer was busy, ignores the data folder, and ends when aborted", async () => {
    const { folder, bursts, stop } = await watched({ "data/log": "" });
    writeFiles(folder, Object.fromEntries(range(50).map((number) => [`new/${number}`, "x"])));
    expect((await bursts.next()).done).toBe(false);
    const next = bursts.next();
    writeFiles(folder, { "data/log": "more", "data/new/file": "", ".DS_Store": "" });
    expect(await isQuiet(next)).toBe(true);
    stop.abort();
    expect((await next).done).toBe(true);
  });

  test("finds a change that the system does not report, as on a share that another machine writes to", async () => {
    const { folder, bursts } = await watched({ a: "" }, 20);
    const outside = join(scratchFolder(), "same file");
    linkSync(join(folder, "a"), outside);
    await bursts.next();
    const next = bursts.next();
    expect(await isQuiet(next)).toBe(true);
    appendFileSync(outside, "more");
    expect((await next).done).toBe(false);
  });

  test("fails as unavailable when the folder goes", async () => {
    const { folder, bursts } = await watched({ a: "" });
    rmSync(folder, { recursive: true });
    expect((await failureOf(bursts.next())).code).toBe("Unavailable");
  });
});
