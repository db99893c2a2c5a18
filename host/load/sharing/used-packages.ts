import { posix } from "node:path";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import type { Loader } from "../../content/loading/load-step.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import { bundleScript } from "../../sandbox/bundle/bundle-script.ts";
import { ModSources } from "../../sandbox/bundle/mod-sources.ts";
import { layOutPackages } from "../../sandbox/bundle/package-layout.ts";
import { type Package, Packages } from "../../sandbox/bundle/packages.ts";
import { listRoots, readTypedFiles } from "../typings/typed-files.ts";
import { checkSharedSize, LICENSE_FILE, README_FILE } from "./shared-paths.ts";

export interface UsedPackages {
  /** By path within a copy of the mod that has no links. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  readonly diagnostics: readonly Diagnostic[];
}

/**
 * The loader's job for sharing: the files of packages that a mod's script and library import, with their types and
 * licences. It does not depend on the other mods in the workshop. Faults of the code are left to `validateMods`.
 */
export async function readUsedPackages(
  { workshop, mod: id }: { readonly workshop: string; readonly mod: string },
  { openWorkshop, monitor }: Loader,
): Promise<UsedPackages> {
  const [files, diagnostics] = [new Map<string, Uint8Array>(), [] as Diagnostic[]];
  const mod = openWorkshop(workshop).get(id);
  if (!mod || monitor.abandoned.has(id)) return { files, diagnostics: mod?.diagnostics ?? [] };
  const [packages, roots] = [new Packages(mod.folder), listRoots(mod)];
  for (const root of roots.filter((path) => !path.endsWith(".d.ts"))) {
    monitor.nowReading({ mod: id, file: mod.folder.shown(root) });
    await bundleScript(new ModSources(mod, new Map(), packages), root);
  }
  readTypedFiles(mod, roots, packages);
  let bytes = 0;
  for (const [folder, each] of layOutPackages(packages)) {
    if (each.used.size === 0) continue;
    const licenses = filesNamed(each, LICENSE_FILE);
    if (licenses.length === 0) diagnostics.push(warnOfLicense(each));
    // A package without a licence file often has the text in its README.
    for (const path of [...each.used.keys(), ...(licenses.length > 0 ? licenses : filesNamed(each, README_FILE))]) {
      const contents = each.folder.read(path, CONTENT_LIMITS.scriptBytes);
      if ("code" in contents) return { files, diagnostics: [diagnoseFile(each.folder.shown(path), contents)] };
      files.set(posix.join(folder, path), contents.bytes);
      bytes += contents.bytes.length;
      const excess = checkSharedSize(files.size, bytes);
      if (excess) return { files: new Map(), diagnostics: [diagnoseFile(mod.folder.shown("."), excess)] };
    }
  }
  return { files, diagnostics };
}

/** The files at the top of a package whose names match, and those in a folder whose name does, such as LICENSES. */
function filesNamed(owner: Package, pattern: RegExp): string[] {
  const names = owner.folder.namesIn(".").filter((name) => pattern.test(name));
  const paths = names.flatMap((name) => [name, ...owner.folder.namesIn(name).map((inner) => `${name}/${inner}`)]);
  return paths.flatMap((path) => owner.findFile([path]) ?? []);
}

function warnOfLicense(owner: Package): Diagnostic {
  const manifest = owner.manifest();
  const license = "code" in manifest ? undefined : manifest.fields.license;
  const stated = typeof license === "string" ? `; its package.json says ${quote(license)}` : "";
  return diagnoseFile(owner.folder.shown("package.json"), {
    severity: "warning",
    code: "missing-license",
    message: `the package ${quote(owner.name)} has no licence file to pack${stated}`,
    hint: "check that you may share it, and put any notice that its licence asks for in a file of your mod",
  });
}
