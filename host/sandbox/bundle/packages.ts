import { realpathSync, statSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { isRecord } from "../../../sdk/checks.ts";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import { ModFolder } from "../../content/mod-folder.ts";
import { NODE_MODULES } from "../../content/names.ts";
import { isInFolder } from "../../content/shown-path.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { parseJson } from "../../formats/json-document.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { SourceText } from "../../formats/source-text.ts";
import { quote } from "../../formats/wording.ts";
import { attempt } from "../../runtime/attempt.ts";

const PACKAGE_JSON = "package.json";

/** The fields of a package.json. None of them has been checked. */
export type PackageJson = Readonly<Record<string, unknown>>;

/** One npm package in a mod's folder. Its files are read under the same rules as a mod's, so no path leaves it. */
export class Package {
  /** As it is imported. */
  readonly name: string;
  /** Its folder within the mod, with links followed. */
  readonly path: string;
  readonly folder: ModFolder;
  /** The files that imports depend on, by path within the package, with the text of those that were read. */
  readonly used = new Map<string, string>();
  /** The packages that its files have imported, by name. */
  readonly imported = new Map<string, Package>();
  readonly #manifests = new Map<string, { readonly fields: PackageJson } | Fault>();

  constructor(name: string, mod: ModFolder, path: string) {
    this.name = name;
    this.path = path;
    this.folder = new ModFolder(join(mod.root, path));
  }

  /** The package.json in one of its folders. A folder without one has no fields. */
  manifest(folder = "."): { readonly fields: PackageJson } | Fault {
    return getOrCreate(this.#manifests, folder, () => this.#readManifest(posix.join(folder, PACKAGE_JSON)));
  }

  /** The first of these paths that is a file of the package. */
  findFile(paths: readonly string[]): string | undefined {
    for (const path of paths) {
      const found = this.folder.find(path);
      if (!("code" in found) && attempt(() => statSync(found.pathOnDisk).isFile())) return found.path;
    }
    return undefined;
  }

  #readManifest(path: string): { fields: PackageJson } | Fault {
    const contents = this.folder.readText(path, CONTENT_LIMITS.scriptBytes);
    if ("code" in contents) return contents.code === "missing-file" ? { fields: {} } : contents;
    this.used.set(path, contents.text);
    const parsed = parseJson(contents.text);
    if ("value" in parsed && isRecord(parsed.value)) return { fields: parsed.value };
    return {
      code: "bad-package",
      message: `the ${PACKAGE_JSON} of ${quote(this.name)} is not a valid JSON object`,
      hint: "delete the package's folder, and run \"npm install\" in the mod's folder",
      place: new SourceText(this.folder.shown(path), contents.text).locate("offset" in parsed ? parsed.offset : 0),
    };
  }
}

/** The packages of one mod. Each is opened when it is first imported, so node_modules is never listed. */
export class Packages {
  /** The packages that the mod's own files have imported, by name. */
  readonly imported = new Map<string, Package>();
  /** Whether a package was reached through a link, as pnpm makes them. */
  hasLinks = false;
  readonly #mod: ModFolder;
  /** By `Package.path`. */
  readonly #opened = new Map<string, Package>();

  constructor(mod: ModFolder) {
    this.#mod = mod;
  }

  /** Looks in the node_modules folders above `importer`, as Node does, but no higher than the mod's own. */
  find(name: string, importer: Package | null): Package | Fault | undefined {
    const { imported } = importer ?? this;
    const known = imported.get(name);
    if (known) return known;
    for (const path of placesToLook(name, importer?.path ?? ".")) {
      const found = this.#open(name, path);
      if (found instanceof Package) imported.set(name, found);
      if (found) return found;
    }
    return undefined;
  }

  #open(name: string, path: string): Package | Fault | undefined {
    const real = attempt(() => realpathSync(join(this.#mod.root, path)));
    if (real === undefined || !attempt(() => statSync(real).isDirectory())) return undefined;
    const root = realpathSync(this.#mod.root);
    if (!isInFolder(root, real)) {
      const message = `${quote(path)} leads outside the mod, through a link`;
      return { code: "outside-mod", message, hint: 'install a copy in its place: "npm install --install-links"' };
    }
    const realPath = relative(root, real).replaceAll(sep, "/") || ".";
    this.hasLinks ||= realPath !== path;
    return getOrCreate(this.#opened, realPath, () => new Package(name, this.#mod, realPath));
  }
}

/** Where a package may lie for the files in the mod's subfolder `from`, nearest first. */
export function placesToLook(name: string, from: string): string[] {
  const here = posix.basename(from) === NODE_MODULES ? [] : [posix.join(from, NODE_MODULES, name)];
  return from === "." ? here : [...here, ...placesToLook(name, posix.dirname(from))];
}

/** Splits "@ada/noise/2d" into "@ada/noise" and "./2d". Undefined if it cannot be the name of a package. */
export function parsePackageImport(written: string): { name: string; subpath: string } | undefined {
  const [, name, rest = ""] = /^((?:@[\w-][\w.~-]*\/)?[\w-][\w.~-]*)(\/.*)?$/.exec(written) ?? [];
  return name === undefined ? undefined : { name, subpath: rest === "/" ? "." : `.${rest}` };
}
