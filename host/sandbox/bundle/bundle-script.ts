import { createRequire } from "node:module";
import { dirname } from "node:path";
import { build, type Message } from "esbuild";
import type { Script } from "../../content/content.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { COMPUTED_IMPORT, isBuildFailure } from "./bundle-faults.ts";
import { diagnoseMessage } from "./diagnose-message.ts";
import { modPlugin, pathInMod } from "./mod-plugin.ts";
import type { ModSources } from "./mod-sources.ts";

interface Bundling {
  /** Null when there is an error among the diagnostics. */
  readonly script: Script | null;
  readonly diagnostics: readonly Diagnostic[];
}

/** Bundles the script `entry` and all that it imports. It rejects only if esbuild itself fails. */
export async function bundleScript(sources: ModSources, entry: string): Promise<Bundling> {
  const zodFolder = dirname(createRequire(import.meta.url).resolve("zod/package.json"));
  const diagnose = (messages: readonly Message[], severity: Diagnostic["severity"]) =>
    messages.map((message) => diagnoseMessage(message, severity, sources, entry));
  try {
    const { outputFiles, warnings, metafile } = await build({
      entryPoints: [`./${entry}`],
      plugins: [modPlugin(sources, zodFolder)],
      // Makes zod's files appear as zod/…, so that a bundle is the same wherever Modyard is installed.
      absWorkingDir: dirname(zodFolder),
      outfile: "script.js",
      write: false,
      bundle: true,
      format: "cjs",
      platform: "neutral",
      target: "es2023",
      // Module code is strict, but esbuild adds this line only to files named .mjs.
      banner: { js: '"use strict";' },
      tsconfigRaw: "{}",
      sourcemap: "external",
      sourcesContent: false,
      legalComments: "none",
      logLevel: "silent",
      metafile: true,
    });
    // A second line of defence, should esbuild ever learn another way to the disk.
    if (Object.keys(metafile.inputs).some((input) => pathInMod(input) === undefined && !/^(zod\/|sdk:)/.test(input))) {
      return { script: null, diagnostics: [diagnoseFile(sources.folder.shown(entry), COMPUTED_IMPORT)] };
    }
    const textOf = (ending: string) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
    const map: { sources: string[] } = JSON.parse(textOf(".map"));
    map.sources = map.sources.map((source) => {
      const path = pathInMod(source);
      return path === undefined ? source : `${sources.prefix}${decodeSource(path, sources)}`;
    });
    const script = { code: textOf(".js"), sourceMap: JSON.stringify(map) };
    return { script, diagnostics: diagnose(warnings, "warning") };
  } catch (error) {
    if (!isBuildFailure(error)) throw error;
    return {
      script: null,
      diagnostics: [...diagnose(error.errors, "error"), ...diagnose(error.warnings, "warning")],
    };
  }
}

/** esbuild writes some characters of a source's name as a URL would. */
function decodeSource(path: string, sources: ModSources): string {
  if (sources.get(path)) return path;
  return path.replace(/(%[\da-f]{2})+/gi, (escaped) => Buffer.from(escaped.replaceAll("%", ""), "hex").toString());
}
