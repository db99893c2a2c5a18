import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../host/runtime/package-paths.ts";

const docs = readdirSync(join(packageRoot, "docs")).map((name) => `docs/${name}`);

function linksIn(page: string) {
  const prose = readFileSync(join(packageRoot, page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
  const targets = [...prose.matchAll(/\]\(([^)#:]+)(?:#[^)]*)?\)/g)].map(([, target]) => target);
  return targets.map((target) => join(dirname(page), target).replaceAll("\\", "/"));
}

test("every link in the README and the manual leads to a file", () => {
  const pages = ["README.md", ...docs.filter((name) => name.endsWith(".md"))];
  const broken = pages.flatMap((page) => linksIn(page).filter((target) => !existsSync(join(packageRoot, target))));
  expect(broken).toEqual([]);
});

test("every link to a section leads to a heading", () => {
  const read = (page: string) => readFileSync(join(packageRoot, page), "utf8").replace(/```.*?```/gs, "");
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", ...docs.filter((name) => name.endsWith(".md"))].flatMap((page) =>
    [...read(page).matchAll(/\]\(([^)#:]*)#([^)]*)\)/g)]
      .filter(([, file, anchor]) => !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor))
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README links the manual's index, and that links every page", () => {
  const linked = [...linksIn("README.md").filter((page) => page === "docs/README.md"), ...linksIn("docs/README.md")];
  expect(docs.filter((name) => name.endsWith(".md") && !linked.includes(name))).toEqual([]);
});
