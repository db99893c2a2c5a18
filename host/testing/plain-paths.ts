import { mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, sep } from "node:path";
import { removePath } from "../runtime/remove-path.ts";

/** Vite and vitest put paths into URLs, globs and replacement patterns, and do not escape these characters. */
const ODD = sep === "/" ? /[#?%*$"\\\p{Cc}]/u : /[#?%$]/;

/** Gives paths that Vite can work with. The links last until the process ends, since vitest may go on watching. */
export class PlainPaths {
  /** By the folder that each leads to. */
  readonly #links = new Map<string, string>();
  #home: string | undefined;

  get hasLinks(): boolean {
    return this.#links.size > 0;
  }

  /** Returns the path itself if it is safe, or else a path through a link to its deepest folder with an unsafe name. */
  of(path: string): string {
    if (!ODD.test(path)) return path;
    let folder = path;
    while (!ODD.test(basename(folder)) && dirname(folder) !== folder) folder = dirname(folder);
    return join(this.#links.get(folder) ?? this.#link(folder), relative(folder, path));
  }

  #link(folder: string): string {
    if (this.#home === undefined) {
      const home = realpathSync(mkdtempSync(join(tmpdir(), "modyard-links-")));
      process.once("exit", () => removePath(home));
      this.#home = home;
    }
    const link = join(this.#home, String(this.#links.size));
    // On Windows a junction takes no privilege, unlike a symbolic link.
    symlinkSync(folder, link, "junction");
    this.#links.set(folder, link);
    return link;
  }
}
