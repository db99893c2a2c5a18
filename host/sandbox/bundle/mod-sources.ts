import { posix } from "node:path";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { SourceText } from "../../formats/source-text.ts";
import { megabytes, quote } from "../../formats/wording.ts";
import { Packages } from "./packages.ts";
import {
  type CodeFile,
  type ImportScope,
  isFault,
  type Libraries,
  type Resolved,
  resolveImport,
} from "./resolve-import.ts";

/** A file that has been read for a bundle. */
export interface Module extends CodeFile {
  /** Its path from the folder of the mod that is being bundled. That of a library's file starts with "../../". */
  readonly name: string;
  readonly source: SourceText;
}

export interface Import {
  readonly written: string;
  /** The name of the module that has it. */
  readonly importer: string;
  readonly isRequire: boolean;
  readonly target: Resolved<Module>;
}

export function isModule(target: Resolved<Module>): target is Module {
  return typeof target === "object" && "source" in target;
}

/** False if its package says that a file can be left out when none of its exports is used. */
export function hasSideEffects(module: Module): boolean {
  const manifest = module.package?.manifest();
  return !manifest || "code" in manifest || manifest.fields.sideEffects !== false;
}

/** The files of one bundle, read as its imports ask for them: a mod's own, its libraries' and their packages'. */
export class ModSources implements ImportScope {
  readonly mod: InstalledMod;
  readonly libraries: Libraries;
  readonly #packages = new Map<string, Packages>();
  readonly #imports = new Map<string, Import>();
  readonly #modules = new Map<string, Module>();
  #bytes = 0;

  /** `packages` collects what is used of the mod's own packages. */
  constructor(mod: InstalledMod, libraries: Libraries = new Map(), packages = new Packages(mod.folder)) {
    this.mod = mod;
    this.libraries = libraries;
    this.#packages.set(mod.id, packages);
  }

  packagesOf({ id, folder }: InstalledMod): Packages {
    return getOrCreate(this.#packages, id, () => new Packages(folder));
  }

  get(name: string): Module | undefined {
    return this.#modules.get(name);
  }

  /** Follows an import in the module `importer`, or from the mod's folder if that is "". Asked again, it says the same. */
  resolve(written: string, importer: string, isRequire = false): Resolved<Module> {
    return getOrCreate(this.#imports, JSON.stringify([written, importer, isRequire]), () => {
      const from = this.#modules.get(importer) ?? { mod: this.mod, package: null, path: "" };
      const found = resolveImport(written, from, isRequire, this);
      const target = typeof found === "string" || isFault(found) ? found : this.read(found);
      return { written, importer, isRequire, target };
    }).target;
  }

  /** Each comes after the import that led to its importer. */
  listImports(): Import[] {
    return [...this.#imports.values()];
  }

  listModules(): Module[] {
    return [...this.#modules.values()];
  }

  read(file: CodeFile): Module | Fault {
    const { mod, package: owner, path } = file;
    const name = posix.join(mod === this.mod ? "" : `../../${mod.id.replace(":", "/")}`, owner?.path ?? "", path);
    const known = this.#modules.get(name);
    if (known) return known;
    const { scriptBytes, filesPerMod } = CONTENT_LIMITS;
    const isOver = () => this.#bytes > scriptBytes || this.#modules.size >= filesPerMod;
    const { folder } = owner ?? mod;
    const contents = isOver() ? { text: "", size: 0 } : folder.readText(path, scriptBytes);
    if ("code" in contents) return contents;
    this.#bytes += contents.size;
    if (isOver()) {
      const limit = this.#bytes > scriptBytes ? megabytes(scriptBytes) : `${filesPerMod} files`;
      const message = `with ${quote(name)} the script passes the limit of ${limit}`;
      return { code: "mod-too-large", message, hint: "import less data, or split the mod" };
    }
    owner?.used.set(path, contents.text);
    const module = { ...file, name, source: new SourceText(folder.shown(path), contents.text) };
    this.#modules.set(name, module);
    return module;
  }

  /** A module's name in the source map, which is its path from the workshop. */
  sourceName(name: string): string {
    return posix.join(this.mod.id.replace(":", "/"), name);
  }
}
