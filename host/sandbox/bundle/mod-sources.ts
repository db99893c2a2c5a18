import { join, posix } from "node:path";
import type { Loader, OnLoadResult, OnResolveArgs, OnResolveResult, Plugin } from "esbuild";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import type { ModFolder } from "../../content/mod-folder.ts";
import { decodeText } from "../../formats/decode-text.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { SourceText } from "../../formats/source-text.ts";
import { quote } from "../../formats/wording.ts";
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

// esbuild follows a file's last such comment, even to an absolute file: URL. This one leads nowhere.
const NO_SOURCE_MAP = "\n//# sourceMappingURL=none:\n";

/**
 * All that esbuild sees of a mod. Its files live in a namespace with no folder on the disk, so esbuild has nowhere to
 * look for a tsconfig.json, a package.json or a glob's matches, and every byte comes through `ModFolder`.
 */
export class ModSources {
  readonly folder: ModFolder;
  /** What a path within the mod starts with in the source map. */
  readonly prefix: string;
  readonly #zodFolder: string;
  readonly #texts = new Map<string, SourceText>();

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

  #read(written: string, from: string): string | Fault {
    const stem = written.replace(/[/\\]$/, "");
    const isModule = LOADERS.has(posix.extname(stem));
    const candidates = isModule
      ? [stem, stem.replace(/\.(m?)js$/, ".$1ts")]
      : [".ts", ".js", ".json", "/index.ts", "/index.js"].map((ending) => stem + ending);
    const attempts = candidates.map((candidate) => this.folder.find(candidate, from));
    const found =
      attempts.find((attempt) => !("code" in attempt)) ??
      attempts.find((attempt) => "code" in attempt && attempt.code !== "missing-file");
    if (found === undefined) {
      if (isModule || "code" in this.folder.find(stem, from))
        return attempts.find((attempt) => "code" in attempt) ?? "";
      const message = `${quote(written)} is not a .ts, .js or .json file`;
      return { code: "wrong-file-type", message, hint: "keep data in a .json file, or export it from a .ts file" };
    }
    if ("code" in found) return found;
    if (this.#texts.has(found.path)) return found.path;
    const contents = this.folder.read(found.path, CONTENT_LIMITS.scriptFileBytes);
    if ("code" in contents) return contents;
    this.#texts.set(found.path, new SourceText(this.folder.shown(found.path), decodeText(contents.bytes)));
    return found.path;
  }

  #load(path: string): OnLoadResult {
    const loader = LOADERS.get(posix.extname(path)) ?? "js";
    const text = this.#texts.get(path)?.text ?? "";
    return { loader, contents: loader === "json" || !text.includes("sourceMappingURL") ? text : text + NO_SOURCE_MAP };
  }
}

/** The path within the mod of a file as esbuild names it; undefined for one of zod's. */
export function pathInMod(name: string): string | undefined {
  return name.startsWith(`${NAMESPACE}:`) ? name.slice(NAMESPACE.length + 1) : undefined;
}

function refusal(fault: Fault): OnResolveResult {
  return { errors: [{ text: fault.message, detail: fault }] };
}
