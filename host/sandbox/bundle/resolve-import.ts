import { posix } from "node:path";
import type { ModFolder } from "../../content/mod-folder.ts";
import { isModId } from "../../content/names.ts";
import { accepts } from "../../content/order/load-order.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import { IN_NODE_MODULES, importAsOwnFile, LOADERS, refuseImport, refuseLibrary } from "./bundle-faults.ts";
import { findCode, findExported, mappedCode, replacementOf } from "./package-entries.ts";
import { type Package, type Packages, parsePackageImport } from "./packages.ts";

/** A file of a mod, or of one of its packages. */
export interface CodeFile {
  readonly mod: InstalledMod;
  readonly package: Package | null;
  /** Within the package if there is one, and else within the mod. */
  readonly path: string;
}

/**
 * "empty" is a module that a package replaces with nothing. "unavailable" is the library of a needed mod that cannot
 * load: that is reported for the mods, and not again for each import.
 */
export type Resolved<File = CodeFile> = File | Fault | "empty" | "unavailable";

/** The library of each needed mod by its id, or null if the mod has none. A mod that cannot load has no entry. */
export type Libraries = ReadonlyMap<string, { readonly mod: InstalledMod; readonly path: string | null }>;

export interface ImportScope {
  readonly libraries: Libraries;
  packagesOf(mod: InstalledMod): Packages;
}

export const RELATIVE = /^\.\.?([/\\]|$)/;

/** The file that an import leads to. It opens no file but a package.json. */
export function resolveImport(written: string, importer: CodeFile, isRequire: boolean, scope: ImportScope): Resolved {
  const { mod, package: from } = importer;
  const inPackage = (owner: Package, path: string | Fault): Resolved => {
    const other = typeof path === "string" ? replacementOf(owner, `./${path}`) : undefined;
    // A packed mod needs the file that is replaced, because the import is followed to it first.
    if (other !== undefined && typeof path === "string" && !owner.used.has(path)) owner.used.set(path, "");
    if (other === false) return "empty";
    const found = other === undefined ? path : findCode(owner, other, isRequire);
    return typeof found === "string" ? { mod, package: owner, path: found } : found;
  };
  const byName = (name: string): Resolved => {
    const parsed = parsePackageImport(name);
    // The package "modyard" is the host, which an author may well have installed for its commands.
    const found = parsed && parsed.name !== "modyard" && scope.packagesOf(mod).find(parsed.name, from);
    if (!found) return refuseImport(name, from?.name);
    return "code" in found ? found : inPackage(found, findExported(found, parsed.subpath, isRequire));
  };

  if (!from) {
    if (IN_NODE_MODULES.test(written)) return refuseImport(written);
    if (isModId(written)) return findLibrary(written, mod, scope.libraries);
    const found = RELATIVE.test(written) ? undefined : byName(written);
    if (found && !(isFault(found) && found.code === "missing-package")) return found;
    const path = findOwnFile(mod.folder, written, posix.dirname(importer.path));
    if (typeof path !== "string") return found ?? path;
    return found ? { ...found, hint: importAsOwnFile(written) } : { mod, package: null, path };
  }
  if (RELATIVE.test(written))
    return inPackage(from, findCode(from, `${posix.dirname(importer.path)}/${written}`, isRequire));
  const manifest = from.manifest();
  if ("code" in manifest) return manifest;
  const alias = written.startsWith("#") ? mappedCode(manifest.fields, written, isRequire) : undefined;
  const target = alias ?? replacementOf(from, written) ?? written;
  if (target === false) return "empty";
  return RELATIVE.test(target) ? inPackage(from, findCode(from, target, isRequire)) : byName(target);
}

export function isFault(resolved: Resolved): resolved is Fault {
  return typeof resolved === "object" && "code" in resolved;
}

function findLibrary(id: string, importer: InstalledMod, libraries: Libraries): Resolved {
  const need = importer.manifest.needs.find((each) => each.id === id);
  if (!need) return refuseLibrary(id, importer);
  const library = libraries.get(id);
  if (!library || !accepts(need.range, library.mod)) return "unavailable";
  if (library.path !== null) return { mod: library.mod, package: null, path: library.path };
  const hint = `its author adds one with library = "lib.ts" under [mod]; without one, use signals or mods.request()`;
  return { code: "no-library", message: `${id} has no library to import`, hint };
}

/** As TypeScript does: the ending may be left out, ".js" may stand for ".ts", and a folder stands for its index. */
export function findOwnFile(folder: ModFolder, written: string, from = "."): string | Fault {
  const stem = written.replace(/[/\\]$/, "");
  const candidates = LOADERS.has(posix.extname(stem))
    ? [stem, stem.replace(/\.(m?)js$/, ".$1ts")]
    : [".ts", ".js", ".json", "/index.ts", "/index.js"].map((ending) => stem + ending);
  for (const candidate of candidates) {
    const found = folder.find(candidate, from);
    if (!("code" in found)) return found.path;
    if (found.code !== "missing-file") return found;
  }
  const asWritten = folder.find(stem, from);
  if ("code" in asWritten) return asWritten;
  const message = `${quote(written)} is not a .ts, .js or .json file`;
  return { code: "wrong-file-type", message, hint: "keep data in a .json file, or export it from a .ts file" };
}
