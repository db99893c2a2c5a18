import { join, posix } from "node:path";
import type { Loader, OnLoadResult, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import type { FoundFile, ModFolder } from "../../content/mod-folder.ts";
import { decodeText } from "../../formats/decode-text.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { megabytes, quote } from "../../formats/wording.ts";
import { refuseComputedImports, withoutSourceMap } from "./computed-imports.ts";
import { COMPUTED_IMPORT, refusePackage } from "./import-faults.ts";

const NAMESPACE = "mod";
const LOADERS: ReadonlyMap<string, Loader> = new Map([
  [".ts", "ts"],
  [".mts", "ts"],
  [".js", "js"],
  [".mjs", "js"],
  [".cjs", "js"],
  [".json", "json"],
]);

/**
 * All that esbuild sees of a mod. Its files live in a namespace with no folder on the disk, so esbuild has nowhere to
 * look for a tsconfig.json or a package.json, and every byte comes through `ModFolder`.
 */
export class ModSources {
  readonly folder: ModFolder;
  /** What a path within the mod starts with in the source map. */
  readonly prefix: string;
  readonly #zodFolder: string;
  readonly #texts = new Map<string, SourceText>();
  #bytes = 0;

  constructor(id: string, folder: ModFolder, zodFolder: string) {
    this.folder = folder;
    this.prefix = `${id.replace(":", "/")}/`;
    this.#zodFolder = zodFolder;
  }

  /** A file that has been bundled, by its path within the mod. */
  get(path: string): SourceText | undefined {
    return this.#texts.get(path);
  }

  plugin(): Plugin {
    return {
      name: "modyard",
      setup: (build) => {
        // esbuild follows zod's own imports, which are in the namespace "file", by itself.
        build.onResolve({ filter: /^\.\/server\.[jt]s$/ }, (args) => this.#resolve(args));
        build.onResolve({ filter: /^/, namespace: NAMESPACE }, (args) => this.#resolve(args));
        build.onLoad({ filter: /^/, namespace: NAMESPACE }, ({ path }) => this.#load(path));
      },
    };
  }

  #resolve({ path, importer, kind }: OnResolveArgs): OnResolveResult {
    if (kind === "dynamic-import" && path === "modyard/sdk") return refusal(COMPUTED_IMPORT);
    if (path === "modyard/sdk") return { path, external: true };
    if (path === "zod/mini") return { path: join(this.#zodFolder, "mini", "index.js"), sideEffects: false };
    if (!/^\.\.?([/\\]|$)/.test(path)) return refusal(refusePackage(path));
    const found = this.#read(path, kind === "entry-point" ? "." : posix.dirname(importer));
    return typeof found === "string" ? { path: found, namespace: NAMESPACE } : refusal(found);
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
    const contents = this.folder.read(found.path, CONTENT_LIMITS.scriptBytes);
    if ("code" in contents) return contents;
    this.#bytes += contents.bytes.length;
    if (this.#bytes > CONTENT_LIMITS.scriptBytes) {
      const message = `with ${quote(found.path)} the script passes the limit of ${megabytes(CONTENT_LIMITS.scriptBytes)}`;
      return { code: "mod-too-large", message, hint: "import less data, or split the mod" };
    }
    this.#texts.set(found.path, new SourceText(this.folder.shown(found.path), decodeText(contents.bytes)));
    return found.path;
  }

  async #load(path: string): Promise<OnLoadResult> {
    const loader = LOADERS.get(posix.extname(path)) ?? "js";
    const source = this.#texts.get(path) ?? new SourceText(path, "");
    const errors = await refuseComputedImports(source, `${NAMESPACE}:${path}`, loader);
    if (errors.length > 0) return { errors };
    return { loader, contents: loader === "json" ? source.text : withoutSourceMap(source.text) };
  }
}

/** The path within the mod of a file as esbuild names it; undefined for one of zod's. */
export function pathInMod(name: string): string | undefined {
  return name.startsWith(`${NAMESPACE}:`) ? name.slice(NAMESPACE.length + 1) : undefined;
}

function refusal(fault: Fault): OnResolveResult {
  return { errors: [{ text: fault.message, detail: fault }] };
}
