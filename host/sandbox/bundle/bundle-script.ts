import { build, type Message } from "esbuild";
import type { Script } from "../../content/content.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { COMPUTED_IMPORT, isBuildFailure } from "./bundle-faults.ts";
import { diagnoseMessages } from "./diagnose-message.ts";
import { linkZod, needsWholeZod } from "./link-zod.ts";
import { findMissingGlobals } from "./missing-globals.ts";
import { ENTRY, modPlugin, moduleName, PARTIAL_ZOD } from "./mod-plugin.ts";
import { isModule, type ModSources } from "./mod-sources.ts";
import { DEFINED } from "./parse-module.ts";

interface Bundling {
  /** Null when there is an error among the diagnostics, or when a mod whose library it imports cannot load. */
  readonly script: Script | null;
  readonly diagnostics: readonly Diagnostic[];
}

/** Bundles the script `entry` and all that it imports. It rejects only if esbuild itself fails. */
export async function bundleScript(sources: ModSources, entry: string, withWholeZod = false): Promise<Bundling> {
  const refuse = (fault: Fault) => ({
    script: null,
    diagnostics: [diagnoseFile(sources.mod.folder.shown(entry), fault)],
  });
  const first = sources.resolve(`./${entry}`, "");
  if (!isModule(first)) return refuse(first as Fault);
  try {
    const { outputFiles, warnings, metafile } = await build({
      entryPoints: [ENTRY],
      plugins: [modPlugin(sources, first.name, withWholeZod)],
      // esbuild lists this folder for each bundle, so it must be readable and should be small.
      absWorkingDir: distFile("."),
      outfile: "script.js",
      write: false,
      bundle: true,
      format: "cjs",
      platform: "neutral",
      target: "es2023",
      // Module code is strict, but esbuild adds this line only to files named .mjs.
      banner: { js: '"use strict";' },
      define: DEFINED,
      tsconfigRaw: "{}",
      sourcemap: "external",
      sourcesContent: false,
      legalComments: "none",
      logLevel: "silent",
      metafile: true,
    });
    // A second line of defence, should esbuild ever learn another way to the disk.
    if (Object.keys(metafile.inputs).some((input) => moduleName(input) === undefined && !input.startsWith("sdk:"))) {
      return refuse(COMPUTED_IMPORT);
    }
    const textOf = (ending: string) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
    const unlinked = textOf(".js");
    const zodStubs = Object.keys(metafile.inputs).filter((input) => input.startsWith("sdk:zod/")).length;
    // In a cycle of imports, one file may call another before that one's own stub has run.
    if (!withWholeZod && (zodStubs > 1 || needsWholeZod(unlinked) || warnings.some(blamesPartialZod)))
      return await bundleScript(sources, entry, true);
    const map: { sources: string[] } = JSON.parse(textOf(".map"));
    const modules = map.sources.map((source) => sources.get(decodeSource(moduleName(source) ?? "", sources)));
    map.sources = map.sources.map((source, at) => (modules[at] ? sources.sourceName(modules[at].name) : source));
    const bundled = modules.filter((module) => module !== undefined);
    const libraries = [...new Set(bundled.map(({ mod }) => mod.id))].filter((id) => id !== sources.mod.id);
    const script = {
      code: zodStubs > 0 ? linkZod(unlinked) : unlinked,
      sourceMap: JSON.stringify(map),
      ...(libraries.length > 0 && { libraries }),
    };
    const errors = await findMissingGlobals(bundled, unlinked);
    const isWhole = errors.length === 0 && !sources.listImports().some(({ target }) => target === "unavailable");
    return { script: isWhole ? script : null, diagnostics: diagnoseMessages({ errors, warnings }, sources, entry) };
  } catch (error) {
    if (!isBuildFailure(error)) throw error;
    if (!withWholeZod && [...error.errors, ...error.warnings].some(blamesPartialZod))
      return bundleScript(sources, entry, true);
    return { script: null, diagnostics: diagnoseMessages(error, sources, entry) };
  }
}

/** With the whole stub, esbuild may find the export after all, or else suggest the right spelling. */
function blamesPartialZod({ text }: Message): boolean {
  return text.includes(PARTIAL_ZOD);
}

/** esbuild writes some characters of a source's name as a URL would. */
function decodeSource(path: string, sources: ModSources): string {
  if (sources.get(path)) return path;
  return path.replace(/(%[\da-f]{2})+/gi, (escaped) => Buffer.from(escaped.replaceAll("%", ""), "hex").toString());
}
