import { createFileSystemWithLib } from "typescript/fs";
import { API, type Program, type Snapshot } from "typescript/sync";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import type { SourceText } from "../../formats/source-text.ts";
import { attempt } from "../../runtime/attempt.ts";
import { classify } from "./classify.ts";
import { type GuardedProcess, guardCompiler, type TypeCheckLimits } from "./compiler-guard.ts";
import { API_FILE, COMPILER_OPTIONS, packageFolder, SDK_TYPES } from "./project.ts";
import { VIRTUAL } from "./sdk-symbols.ts";
import type { TypedFiles } from "./typed-files.ts";

export interface ModProject {
  readonly id: string;
  /** The paths among `files` that are compiled even if nothing imports them. */
  readonly roots: readonly string[];
  readonly files: TypedFiles;
  readonly declarations: string;
  /** By mod id: the api.d.ts and the library of each mod in reach, with what they import. */
  readonly others: ReadonlyMap<string, TypedFiles>;
  /** The ids of the mods whose api.d.ts applies. */
  readonly dependencies: readonly string[];
  /** The path of each library in reach, by mod id. */
  readonly libraries: ReadonlyMap<string, string>;
}

/**
 * One TypeScript process for many mods, which parses the libraries once. It sees no disk but the SDK's, zod's and its own
 * typings, so no import or reference in an untrusted script leads anywhere.
 */
export class Compiler {
  readonly #limits: TypeCheckLimits;
  #process: GuardedProcess<API> | undefined;
  /** Kept until the next is made, since parsed files last only while a snapshot holds them. */
  #snapshot: Snapshot | undefined;

  constructor(limits: TypeCheckLimits) {
    this.#limits = limits;
  }

  /** Undefined if the compiler crashed or was killed. The next call starts another. */
  check(project: ModProject, most: number): Diagnostic[] | undefined {
    this.#process ??= guardCompiler(() => new API({ useCaseSensitiveFileNames: true }), this.#limits);
    this.#process.restartTimer();
    try {
      return diagnose(this.#compile(this.#process.client, project), project, most);
    } catch {
      this.close();
      return undefined;
    }
  }

  close(): void {
    this.#process?.close();
    // This throws when the client tries to message the process, which has been killed.
    attempt(() => this.#process?.client.close());
    this.#process = this.#snapshot = undefined;
  }

  #compile(api: API, { id, roots, files, declarations, others, dependencies, libraries }: ModProject): Program {
    const texts = [...others, [id, files] as const].flatMap(([mod, { own, packages }]) => [
      // With no import or export, a "declare module" in it would replace the SDK instead of adding to it.
      ...[...own].map(
        ([path, { text }]) => [pathOf(mod, path), path === API_FILE ? `${text}\nexport {};` : text] as const,
      ),
      ...[...packages].map(([path, text]) => [pathOf(mod, path), text] as const),
    ]);
    const symlinks = {
      [VIRTUAL.sdk]: { target: SDK_TYPES, host: true },
      [VIRTUAL.zod]: { target: packageFolder("zod"), host: true },
    };
    const paths = {
      ...Object.fromEntries([...libraries].map(([mod, path]) => [mod, [pathOf(mod, path)]])),
      "modyard/sdk": [`${VIRTUAL.sdk}/index.d.ts`],
      "zod/mini": [`${VIRTUAL.zod}/mini/index.d.ts`],
    };
    const compilerOptions = { ...COMPILER_OPTIONS, resolveJsonModule: false, preserveSymlinks: true, paths };
    const rootFiles = [
      VIRTUAL.declarations,
      ...roots.filter((path) => files.own.has(path)).map((path) => pathOf(id, path)),
      ...dependencies.filter((mod) => others.get(mod)?.own.has(API_FILE)).map((mod) => pathOf(mod, API_FILE)),
    ];
    const config = `${VIRTUAL.root}/tsconfig.json`;
    const configText = JSON.stringify({ compilerOptions, files: rootFiles });
    const fileSystem = createFileSystemWithLib([...texts, [VIRTUAL.declarations, declarations], [config, configText]], {
      symlinks,
    });
    const earlier = this.#snapshot;
    this.#snapshot = api.createSnapshot({ fileSystem, openProjects: [config] });
    earlier?.dispose();
    const [project] = this.#snapshot.getProjects();
    if (!project) throw new Error("The compiler made no project.");
    return project.program;
  }
}

function diagnose(program: Program, { id, files }: ModProject, most: number): Diagnostic[] {
  const compiled = new Set<string>(program.getSourceFileNames());
  const diagnostics: Diagnostic[] = [];
  for (const [path, source] of files.own) {
    const file = pathOf(id, path);
    if (!compiled.has(file)) continue;
    if (path === API_FILE) diagnostics.push(...warnOfAmbientModule(source));
    // The bundler has checked the syntax of what runs.
    const syntax = path.endsWith(".d.ts") ? program.getSyntacticDiagnostics(file) : [];
    for (const diagnostic of [...syntax, ...program.getSemanticDiagnostics(file)]) {
      const { startPosition = { line: 0, character: 0 }, pos, end } = diagnostic;
      const fault = diagnostics.length < most ? classify(diagnostic, program, file) : undefined;
      const span = { line: startPosition.line + 1, column: startPosition.character + 1, length: end - pos };
      if (fault) diagnostics.push(source.diagnose(span, fault));
    }
  }
  return diagnostics;
}

function warnOfAmbientModule(source: SourceText): Diagnostic[] {
  if (/^(import|export)\b/m.test(source.text) || !source.text.includes("declare module")) return [];
  const message = 'with no import or export, this file hides "modyard/sdk" from editors instead of adding to it';
  const fault = { severity: "warning", code: "type-warning", message, hint: "add the line export {};" } as const;
  return [source.diagnose({ line: 1, column: 1, length: 1 }, fault)];
}

function pathOf(mod: string, path: string): string {
  return `${VIRTUAL.mods}/${mod.replace(":", "/")}/${path}`;
}
