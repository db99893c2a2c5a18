import { posix } from "node:path";
import { type Package as ExportsMap, resolve } from "resolve.exports";
import { isRecord } from "../../../sdk/checks.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import { attempt } from "../../runtime/attempt.ts";
import { LOADERS, unsupportedPackage } from "./bundle-faults.ts";
import type { Package, PackageJson } from "./packages.ts";

/** Where the `exports` or, for "#name", the `imports` of a package.json lead under these conditions. */
export function mappedTargets(fields: PackageJson, subpath: string, conditions: readonly string[]): string[] {
  const targets = attempt(() => resolve({ ...fields, name: "" } as ExportsMap, subpath, { unsafe: true, conditions }));
  return Array.isArray(targets) ? targets : [];
}

/** A script runs neither in Node nor in a page, so a package's general build comes before the one for browsers. */
export function mappedCode(fields: PackageJson, subpath: string, isRequire: boolean): string | undefined {
  const conditions = [isRequire ? "require" : "import", "module", "production"];
  return mappedTargets(fields, subpath, conditions)[0] ?? mappedTargets(fields, subpath, [...conditions, "browser"])[0];
}

/** The file that another package or a mod gets by importing `subpath` of this one. */
export function findExported(from: Package, subpath: string, isRequire: boolean): string | Fault {
  const manifest = from.manifest();
  if ("code" in manifest) return manifest;
  const { fields } = manifest;
  const target = fields.exports ? mappedCode(fields, subpath, isRequire) : subpath;
  if (target !== undefined) return findCode(from, target, isRequire);
  if (mappedTargets(fields, subpath, ["node", "import", "require"]).length > 0)
    return unsupportedPackage(from.name, "needs Node: it has no other build");
  const message = `the package ${quote(from.name)} does not export ${quote(posix.join(from.name, subpath))}`;
  return { code: "forbidden-import", message, hint: 'import one of the paths under "exports" in its package.json' };
}

/** As Node does for `require`: the ending may be left out, and a folder stands for its main file or its index. */
export function findCode(from: Package, written: string, isRequire: boolean): string | Fault {
  const path = posix.normalize(written).replace(/(.)\/$/, "$1");
  const asFile = (stem: string) => [...(LOADERS.has(posix.extname(stem)) ? [stem] : []), `${stem}.js`, `${stem}.json`];
  const asIndex = (folder: string) => asFile(`${folder}/index`);
  const file = /(^\.|\/)$/.test(written) || path === "." ? undefined : from.findFile(asFile(path));
  if (file !== undefined) return file;
  const manifest = from.manifest(path);
  if ("code" in manifest) return manifest.code === "outside-mod" ? leavesPackage(from, path) : manifest;
  const { browser, module, main } = manifest.fields;
  // Code that calls require() expects the value that the CommonJS build exports.
  const mains = [browser, ...(isRequire ? [main, module] : [module, main])]
    .filter((field) => typeof field === "string")
    .map((field) => posix.join(path, field));
  const found = from.findFile([...mains.flatMap((stem) => [...asFile(stem), ...asIndex(stem)]), ...asIndex(path)]);
  return found ?? explainAbsence(from, mains.at(-1) ?? path);
}

/**
 * What the table under "browser" in a package.json puts in place of a file or a module that needs Node: another
 * import, or false for an empty module. `name` is a module's name, or "./" and the path of a file.
 */
export function replacementOf(from: Package, name: string): string | false | undefined {
  const manifest = from.manifest();
  const table = "code" in manifest ? undefined : manifest.fields.browser;
  if (!isRecord(table)) return undefined;
  const keys = name.startsWith("./") ? [name, name.replace(/\.js$/, ""), name.slice(2)] : [name];
  return keys.map((key) => table[key]).find((value) => value === false || typeof value === "string");
}

function explainAbsence(from: Package, path: string): Fault {
  if (path.endsWith(".node") || from.findFile([`${path}.node`, "binding.gyp"]))
    return unsupportedPackage(from.name, "needs Node: it has a native addon");
  if (from.findFile([path])) return unsupportedPackage(from.name, `needs ${quote(path)}, which is not JavaScript`);
  const found = from.folder.find(path);
  if ("code" in found && found.code === "outside-mod") return leavesPackage(from, path);
  if ("code" in found && found.code !== "missing-file") return found;
  return {
    code: "missing-file",
    message: `the package ${quote(from.name)} has no ${path === "." ? "main file" : `file ${quote(path)}`}`,
    hint: "check the path; if it is right, delete the package's folder, and run \"npm install\" in the mod's folder",
  };
}

function leavesPackage({ name }: Package, path: string): Fault {
  const message = `${quote(path)} leads outside the package ${quote(name)}`;
  return { code: "outside-mod", message, hint: "a package reaches only its own files, and other packages by name" };
}
