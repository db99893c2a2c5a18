import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { distFile } from "../../runtime/package-paths.ts";

/** Beside a manifest: what the mod offers other mods. */
export const API_FILE = "api.d.ts";

/** How a mod's script is compiled, in an editor and in `check` alike. */
export const COMPILER_OPTIONS = {
  target: "esnext",
  lib: ["esnext"],
  types: [],
  module: "preserve",
  moduleResolution: "bundler",
  moduleDetection: "force",
  allowImportingTsExtensions: true,
  allowJs: true,
  checkJs: true,
  strict: true,
  noEmit: true,
} as const;

export const SDK_TYPES: string = distFile(join("types", "sdk"));

/** The folder of one of Modyard's dependencies, wherever Modyard is installed. */
export function packageFolder(name: string): string {
  return dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
}
