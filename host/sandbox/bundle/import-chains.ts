import { compareText } from "../../content/names.ts";
import type { Diagnostic, Fault } from "../../formats/diagnostic.ts";
import { groupBy } from "../../formats/multimap.ts";
import type { TextSpan } from "../../formats/source-text.ts";
import { USE_ANOTHER_PACKAGE } from "./bundle-faults.ts";
import { type Import, isModule, type ModSources, type Module } from "./mod-sources.ts";

/**
 * Places the faults of a bundle. An author cannot edit a package or another mod's library, so an error in one is
 * reported at the author's own import, once, with the files that lead to it. Their warnings are dropped.
 */
export class ImportChains {
  readonly #sources: ModSources;
  /** By a module's name: the last import on a shortest way to it. */
  #reachedBy: Map<string, Import> | undefined;
  readonly #reported = new Set<Import>();

  constructor(sources: ModSources) {
    this.#sources = sources;
  }

  diagnose(module: Module, span: TextSpan, fault: Fault): Diagnostic[] {
    if (this.#isOwn(module)) return [module.source.diagnose(span, fault)];
    const chain = this.#chainTo(module);
    const last = chain.findLastIndex(({ target }) => this.#isOwn(target));
    const [importer, way] = [chain[last]?.target, chain[last + 1]];
    if (fault.severity === "warning" || !importer || !way || this.#reported.has(way.by)) return [];
    this.#reported.add(way.by);
    const files = chain.map(({ target }) => target.name.replace("../../", "")).join(" -> ");
    const message = `${fault.message} (${files}:${span.line}:${span.column})`;
    const isCodeOfPackage = module.package && /^(script-error|forbidden-import)$/.test(fault.code);
    const { written } = way.by;
    const quoted = ['"', "'"].map((mark) => importer.source.text.indexOf(mark + written + mark));
    const start = quoted.find((at) => at >= 0) ?? 0;
    const placed = { ...fault, message, hint: isCodeOfPackage ? USE_ANOTHER_PACKAGE : fault.hint };
    return [importer.source.diagnoseAt({ start, end: start + written.length + 2 }, placed)];
  }

  #isOwn(module: Module): boolean {
    return module.mod === this.#sources.mod && !module.package;
  }

  /** The modules from the entry to this one, each with the import that leads to it. */
  #chainTo(module: Module): { target: Module; by: Import }[] {
    this.#reachedBy ??= this.#search();
    const chain: { target: Module; by: Import }[] = [];
    for (let by = this.#reachedBy.get(module.name); by; by = this.#reachedBy.get(by.importer))
      chain.push({ target: by.target as Module, by });
    return chain.reverse();
  }

  /** esbuild follows imports in no fixed order, so they are sorted to give the same chain each time. */
  #search(): Map<string, Import> {
    const imports = this.#sources.listImports().sort((a, b) => compareText(a.written, b.written));
    const byImporter = groupBy(imports, ({ importer }) => importer);
    const reachedBy = new Map<string, Import>();
    const queue = [""];
    for (const name of queue) {
      for (const each of byImporter.get(name) ?? []) {
        if (!isModule(each.target) || reachedBy.has(each.target.name)) continue;
        reachedBy.set(each.target.name, each);
        queue.push(each.target.name);
      }
    }
    return reachedBy;
  }
}
