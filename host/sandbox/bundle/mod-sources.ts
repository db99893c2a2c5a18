import { posix } from "node:path";
import type { Loader } from "esbuild";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import type { FoundFile, ModFolder } from "../../content/mod-folder.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { megabytes, quote } from "../../formats/wording.ts";

export const LOADERS: ReadonlyMap<string, Loader> = new Map([
  [".ts", "ts"],
  [".mts", "ts"],
  [".js", "js"],
  [".mjs", "js"],
  [".cjs", "js"],
  [".json", "json"],
]);

/** The files of one script, read as its imports ask for them. */
export class ModSources {
  readonly folder: ModFolder;
  /** What a path within the mod starts with in the source map. */
  readonly prefix: string;
  readonly #imports = new Map<string, { written: string; from: string; path: string }>();
  readonly #texts = new Map<string, SourceText>();
  #bytes = 0;

  constructor(id: string, folder: ModFolder) {
    this.folder = folder;
    this.prefix = `${id.replace(":", "/")}/`;
  }

  /** A file that has been bundled, by its path within the mod. */
  get(path: string): SourceText | undefined {
    return this.#texts.get(path);
  }

  /** Follows a relative import from the mod's subfolder `from`, and gives the file's path. Asked again, it says the same. */
  read(written: string, from: string): string | Fault {
    const key = JSON.stringify([written, from]);
    const path = this.#imports.get(key)?.path ?? this.#read(written, from);
    if (typeof path === "string") this.#imports.set(key, { written, from, path });
    return path;
  }

  listImports(): [written: string, from: string][] {
    return [...this.#imports.values()].map(({ written, from }) => [written, from]);
  }

  /** As TypeScript does: the ending may be left out, ".js" may stand for ".ts", and a folder stands for its index. */
  #find(written: string, from: string): FoundFile | Fault {
    const stem = written.replace(/[/\\]$/, "");
    const isModule = LOADERS.has(posix.extname(stem));
    const candidates = isModule
      ? [stem, stem.replace(/\.(m?)js$/, ".$1ts")]
      : [".ts", ".js", ".json", "/index.ts", "/index.js"].map((ending) => stem + ending);
    for (const candidate of candidates) {
      const found = this.folder.find(candidate, from);
      if (!("code" in found) || found.code !== "missing-file") return found;
    }
    const asWritten = this.folder.find(stem, from);
    if ("code" in asWritten) return asWritten;
    const message = `${quote(written)} is not a .ts, .js or .json file`;
    return { code: "wrong-file-type", message, hint: "keep data in a .json file, or export it from a .ts file" };
  }

  #read(written: string, from: string): string | Fault {
    const found = this.#find(written, from);
    if ("code" in found) return found;
    if (this.#texts.has(found.path)) return found.path;
    const contents = this.folder.readText(found.path, CONTENT_LIMITS.scriptBytes);
    if ("code" in contents) return contents;
    this.#bytes += contents.size;
    if (this.#bytes > CONTENT_LIMITS.scriptBytes) {
      const message = `with ${quote(found.path)} the script passes the limit of ${megabytes(CONTENT_LIMITS.scriptBytes)}`;
      return { code: "mod-too-large", message, hint: "import less data, or split the mod" };
    }
    this.#texts.set(found.path, new SourceText(this.folder.shown(found.path), contents.text));
    return found.path;
  }
}
