import { existsSync, readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { packageFile } from "../../adapters/kernel/package-files.ts";
import { manualPages } from "../support/manual.ts";

const manual = manualPages.map((page) => packageFile(page));
const pages = [packageFile("README.md"), packageFile("CHANGELOG.md"), ...manual];

const proseOf = (page: string) => readFileSync(page, "utf8").replace(/^ *```[\s\S]*?^ *```/gm, "");

/** The anchors of a page's headings, derived as GitHub derives them. */
const anchorsOf = (page: string) =>
  Array.from(proseOf(page).matchAll(/^#+ (.+)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

const links = pages.flatMap((page) =>
  Array.from(
    proseOf(page)
      .replace(/`.*?`/g, "")
      .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g),
    ([text, path, anchor]) => ({
      where: `${relative(packageFile("."), page)}: ${text}`,
      page,
      target: path ? resolve(dirname(page), path) : page,
      anchor,
    }),
  ),
);

test("every link leads to a file, and to a heading in it if it names one", () => {
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken.map(({ where }) => where)).toEqual([]);
});

test("every page of the manual can be reached from the README", () => {
  const reached = new Set([packageFile("README.md")]);
  for (const from of reached) for (const { page, target } of links) if (page === from) reached.add(target);
  expect(manual.filter((page) => !reached.has(page))).toEqual([]);
});
