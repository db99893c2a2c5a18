import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { isRecord } from "../../../sdk/checks.ts";
import { mappedTargets } from "../../sandbox/bundle/package-entries.ts";
import { Package, type PackageJson, type Packages, parsePackageImport } from "../../sandbox/bundle/packages.ts";
import { type CodeFile, RELATIVE } from "../../sandbox/bundle/resolve-import.ts";

/**
 * The files of packages in which the compiler may find the types of an import. The compiler makes the choice, so one
 * too many is harmless. Node's types are never among them: they would hide that a script lacks Node's globals.
 */
export function findPackageTypes(written: string, importer: CodeFile, packages: Packages): CodeFile[] {
  const { mod, package: from } = importer;
  const filesOf = (owner: Package, targets: readonly string[]) =>
    targets.flatMap((target) => typesAt(owner, target) ?? []).map((path) => ({ mod, package: owner, path }));
  if (from && RELATIVE.test(written)) return filesOf(from, [posix.join(posix.dirname(importer.path), written)]);
  if (from && written.startsWith("#")) return filesOf(from, mappedTypes(fieldsOf(from), written));
  const parsed = parsePackageImport(written);
  if (!parsed || parsed.name === "modyard" || written === "zod/mini" || isBuiltin(written)) return [];
  const { name, subpath } = parsed;
  for (const candidate of [name, `@types/${name.replace(/^@(.*)\//, "$1__")}`]) {
    const found = packages.find(candidate, from);
    const files = found instanceof Package ? filesOf(found, entriesOf(fieldsOf(found), subpath)) : [];
    if (files.length > 0) return files;
  }
  return [];
}

function entriesOf(fields: PackageJson, subpath: string): string[] {
  if (fields.exports) return mappedTypes(fields, subpath);
  // Each table of "typesVersions" maps paths with a "*" in them, as "exports" does.
  const tables = Object.values(isRecord(fields.typesVersions) ? fields.typesVersions : {}).filter(isRecord);
  const path = subpath === "." ? `./${posix.normalize(mainsOf(fields)[0] ?? "index.d.ts")}` : subpath;
  const moved = tables.flatMap((table) => {
    const exports = Object.fromEntries(Object.entries(table).map(([key, targets]) => [`./${key}`, targets]));
    return mappedTargets({ exports }, path, []);
  });
  return [...moved, subpath];
}

/** The compiler passes over a condition that leads to no types, so it finds a "types" that is listed too late. */
function mappedTypes({ exports, imports }: PackageJson, subpath: string): string[] {
  const typesFirst = (_: string, value: unknown) =>
    isRecord(value) && value.types ? { types: value.types, ...value } : value;
  const maps = [{ exports, imports }, JSON.parse(JSON.stringify({ exports, imports }), typesFirst)];
  return maps.flatMap((fields) =>
    [["types", "import"], ["types"]].flatMap((conditions) => mappedTargets(fields, subpath, conditions)),
  );
}

/** The file that has the types of a module or of a folder. */
function typesAt(owner: Package, path: string): string | undefined {
  const besideCode = (stem: string) =>
    /\.[cm]?ts$/.test(stem)
      ? [stem, stem.replace(/\.(\w+)$/, ".d.$1")]
      : [stem.replace(/\.([cm]?)js$|$/, ".d.$1ts"), stem.replace(/\.([cm]?)js$|$/, ".$1ts")];
  const inFolder = () =>
    [...mainsOf(fieldsOf(owner, path)), "."].flatMap((main) => {
      const stem = posix.join(path, main);
      return [...besideCode(stem), ...besideCode(`${stem}/index`)];
    });
  return owner.findFile(besideCode(path)) ?? owner.findFile(inFolder());
}

function mainsOf({ typings, types, main }: PackageJson): string[] {
  return [typings, types, main].filter((field) => typeof field === "string");
}

function fieldsOf(owner: Package, folder = "."): PackageJson {
  const manifest = owner.manifest(folder);
  return "code" in manifest ? {} : manifest.fields;
}
