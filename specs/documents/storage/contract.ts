import { randomBytes } from "node:crypto";
import { inspect } from "node:util";
import { gzipSync } from "node:zlib";
import { all, bytesOf, containerWith, failureOf, pathsIn, secretFile } from "./backends.ts";

/** In byte order, which is neither that of a walk through folders nor that of UTF-16. */
const SORTED = [
  " spaced .txt",
  "007",
  "100%41 a+b&c=d#e?.txt",
  "B.txt",
  "a b/x",
  "a-1/x",
  "a.txt",
  "a/b.c",
  "a/b/c",
  "a/z",
  "a0",
  "e\u0301.txt",
  "x<y>'\".txt",
  "\u00e9.txt",
  "日本/語.txt",
  "\uff21.txt",
  "😀.txt",
];

const namedFiles = (paths: readonly string[]) => Object.fromEntries(paths.map((path) => [path, `I am ${path}`]));
const codeOf = async (promise) => (await failureOf(promise)).code;

/** What holds for every kind of store. */
export function storeContract(backend: () => unknown) {
  describe("a container", () => {
    let reader;
    beforeAll(async () => {
      const litter = { "empty/": "", "a/.DS_Store": "x", ".git/config": "x" };
      ({ reader } = await containerWith(backend(), { ...namedFiles(SORTED), ...litter }));
    });

    test("lists its files in byte order, without folders or system files", async () => {
      expect(await pathsIn(reader)).toEqual(SORTED);
    });

    test("resumes a listing after any path, whether or not a file has it", async () => {
      for (const [place, path] of SORTED.entries())
        expect([path, await pathsIn(reader, "", path)]).toEqual([path, SORTED.slice(place + 1)]);
      expect(await pathsIn(reader, "", "a.pdf")).toEqual(SORTED.slice(SORTED.indexOf("a.txt")));
    });

    test("lists only a root, and not other names that begin like it", async () => {
      expect(await pathsIn(reader, "a")).toEqual(["a/b.c", "a/b/c", "a/z"]);
      expect(await pathsIn(reader, "a", "a/b.c")).toEqual(["a/b/c", "a/z"]);
      expect(await pathsIn(reader, "a", "a/z")).toEqual([]);
      expect(await pathsIn(reader, "empty")).toEqual([]);
    });

    test("reads each file by the path that it listed, with the size that it listed", async () => {
      for (const { path, bytes } of await all(reader.list("", ""))) {
        const content = await bytesOf(reader, path);
        expect([`${content}`, content.length]).toEqual([`I am ${path}`, bytes]);
      }
    });

    test("never reports a missing root as empty", async () => {
      expect(await codeOf(pathsIn(reader, "gone"))).toBe("Unavailable");
      expect(await codeOf(pathsIn(reader, "gone", "gone/x"))).toBe("Unavailable");
    });

    test("reports a missing file as a problem of that file alone", async () => {
      expect(await failureOf(bytesOf(reader, "a/gone"))).toMatchObject({
        code: "NodeNotFound",
        message: expect.stringContaining("vanished"),
      });
    });
  });

  test("a path cannot lead into another container", async () => {
    const other = await containerWith(backend(), { "theirs.txt": "private" });
    const { reader } = await containerWith(backend(), { "ours.txt": "" });
    expect(await codeOf(bytesOf(reader, `../${other.name}/theirs.txt`))).toBe("AccessDenied");
    expect(await codeOf(pathsIn(reader, `../${other.name}`))).toBe("Unavailable");
  });

  test("an empty file reads as empty, and a large one in pieces", async () => {
    const large = randomBytes(1_500_000);
    const { reader } = await containerWith(backend(), { empty: "", large });
    expect(await bytesOf(reader, "empty")).toHaveLength(0);
    const chunks = await all(reader.read("large"));
    expect(chunks.length).toBeGreaterThan(4);
    expect(Buffer.concat(chunks).equals(large)).toBe(true);
  });

  test("a stamp changes with the content, and only then", async () => {
    const { reader, name } = await containerWith(backend(), { kept: "one", rewritten: "one" });
    const [kept, rewritten] = await all(reader.list("", ""));
    await backend().put(name, "rewritten", "two");
    expect(await all(reader.list("", ""))).toEqual([
      kept,
      { ...rewritten, stamp: expect.not.stringContaining(rewritten.stamp) },
    ]);
  });

  test("a new container is empty and listed, and creating it again loses nothing", async () => {
    const { storage, container, reader, name } = await containerWith(backend());
    await storage.check(container);
    expect(await pathsIn(reader)).toEqual([]);
    await backend().put(name, "kept", "x");
    await storage.createContainer("archive", name);
    expect(await pathsIn(reader)).toEqual(["kept"]);
    expect(await storage.containers("archive")).toContain(name);
  });

  test("a deleted container is reported as unavailable, not as missing files", async () => {
    const { storage, container, reader, name } = await containerWith(backend(), { file: "x" });
    await backend().remove(name, "file");
    await backend().destroy(name);
    expect(await codeOf(pathsIn(reader))).toBe("Unavailable");
    expect(await codeOf(bytesOf(reader, "file"))).toBe("Unavailable");
    expect(await failureOf(storage.check(container))).toMatchObject({
      code: "NodeNotFound",
      message: expect.stringContaining(name),
    });
  });

  test("an invalid container name is refused", async () => {
    const { storage, container } = await containerWith(backend());
    for (const name of ["", ".", "..", "../up", "one/two", "one\\two", "/root", "nul\0", "x".repeat(300)]) {
      expect([name, await codeOf(storage.check({ ...container, name }))]).toEqual([name, "InvalidArgument"]);
      expect(await codeOf(storage.createContainer("archive", name))).toBe("InvalidArgument");
      expect(() => storage.open({ ...container, name })).toThrow(expect.objectContaining({ code: "Unavailable" }));
    }
  });
}

/** What holds for every store behind a network. */
export function remoteStoreContract(backend: () => unknown) {
  const content = randomBytes(300_000);
  let made;
  beforeAll(async () => {
    made = await containerWith(backend(), { file: content });
  });
  afterEach(() => backend().proxy.plan());

  test("a listing outlasts a dropped connection, a busy server and a broken answer", async () => {
    backend().proxy.plan("drop", { status: 503 }, { cutAfter: 120 });
    expect(await pathsIn(made.reader)).toEqual(["file"]);
    expect(backend().proxy.requests).toHaveLength(4);
  });

  test("a broken read resumes where it stopped, even after more breaks than there are retries", async () => {
    const { proxy } = backend();
    proxy.plan(...Array(6).fill({ cutAfter: 10_000 }));
    expect((await bytesOf(made.reader, "file")).equals(content)).toBe(true);
    expect(proxy.requests).toHaveLength(7);
    const { headers } = proxy.requests.at(-1);
    expect(headers.range ?? headers["x-ms-range"]).toMatch(/^bytes=[1-9]\d*-$/);
  });

  test("a file that is replaced during a broken read is never spliced", async () => {
    const { reader, name } = await containerWith(backend(), { file: content });
    backend().proxy.plan({ cutAfter: 100_000, meanwhile: () => backend().put(name, "file", randomBytes(300_000)) });
    expect(await failureOf(bytesOf(reader, "file"))).toMatchObject({
      code: "NodeNotFound",
      message: "It changed while it was being read.",
    });
  });

  test("a store that is down, or a web page in its place, is unavailable and never empty", async () => {
    const [down, page] = await Promise.all([containerWith(backend()), containerWith(backend())]);
    backend().proxy.fault = (url) =>
      url.includes(down.name) ? "drop" : { status: 200, body: "<html><body>Please sign in</body></html>" };
    const attempts = [pathsIn(down.reader), bytesOf(down.reader, "file"), down.storage.check(down.container)];
    const codes = await Promise.all([...attempts, pathsIn(page.reader), bytesOf(page.reader, "file")].map(codeOf));
    expect(codes).toEqual(Array(5).fill("Unavailable"));
  });

  test("a file that is refused while its container answers is locked", async () => {
    backend().proxy.plan({ status: 403 });
    expect(await codeOf(bytesOf(made.reader, "file"))).toBe("AccessDenied");
  });

  test("a file stored with a content encoding is read as it is stored", async () => {
    const { reader, name } = await containerWith(backend());
    const packed = gzipSync("text");
    await backend().put(name, "file", packed, { encoding: "gzip" });
    expect((await bytesOf(reader, "file")).equals(packed)).toBe(true);
  });

  test("a container's credential replaces the store's, and a refused one is never shown", async () => {
    const { wrongSecret } = backend();
    const container = { ...made.container, credential: secretFile(wrongSecret) };
    const reader = made.storage.open(container);
    const failures = await Promise.all(
      [made.storage.check(container), pathsIn(reader), bytesOf(reader, "file")].map(failureOf),
    );
    expect(failures.map(({ code }) => code)).toEqual(["AccessDenied", "Unavailable", "Unavailable"]);
    expect(inspect(failures, { depth: null })).not.toContain(wrongSecret.slice(-20));
  });

  test("a credential that is missing, malformed or given as a value sends no request", async () => {
    const { proxy, secret } = backend();
    proxy.plan();
    const failures = await Promise.all(
      ["env:HEDDLE_SPEC_UNSET", secretFile("open sesame"), secret].map((credential) =>
        failureOf(made.storage.check({ ...made.container, credential })),
      ),
    );
    expect(failures.map(({ code }) => code)).toEqual(["Unavailable", "InvalidArgument", "InvalidArgument"]);
    expect(failures[0].message).toContain("HEDDLE_SPEC_UNSET");
    for (const hidden of ["sesame", secret]) expect(inspect(failures)).not.toContain(hidden);
    expect(proxy.requests).toEqual([]);
  });

  test("a rotated secret is used at once", async () => {
    const container = { ...made.container, credential: "env:HEDDLE_SPEC_SECRET" };
    const reader = made.storage.open(container);
    process.env.HEDDLE_SPEC_SECRET = backend().wrongSecret;
    expect(await codeOf(pathsIn(reader))).toBe("Unavailable");
    process.env.HEDDLE_SPEC_SECRET = backend().secret;
    expect(await pathsIn(reader)).toEqual(["file"]);
  });
}
