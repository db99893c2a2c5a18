import { type Files, mod } from "./write-mods.ts";

/** The files of a package in `folder`, which ends in its name. It has a licence, and an index.js if `code` is text. */
export function npmPackage(folder: string, code: string | Record<string, string>, fields = {}): Files {
  const files = {
    "package.json": JSON.stringify(fields),
    LICENSE: "free",
    ...(typeof code === "string" ? { "index.js": code } : code),
  };
  const above = folder.includes("node_modules/") ? folder : `node_modules/${folder}`;
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${above}/${path}`, text]));
}

/** A mod with this lib.ts. `manifest` follows its [mod] table. */
export function library(id: string, code: string, manifest = "", more: Files = {}): Files {
  return mod(id, `library = "lib.ts"\n${manifest}`, undefined, { "lib.ts": code, ...more });
}

export function needs(...ids: string[]) {
  return `[needs]\n${ids.map((id) => `"${id}" = "*"\n`).join("")}`;
}
