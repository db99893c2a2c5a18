import type { InstalledMod } from "../../content/workshop.ts";
import { diagnoseFile, noEffect } from "../../formats/diagnostic.ts";
import { findOwnFile } from "./resolve-import.ts";

const ENTRIES = ["server.ts", "server.js"];
const LIKELY_MEANT = [
  "index.ts",
  "index.js",
  "main.ts",
  "main.js",
  "mod.ts",
  "script.ts",
  "server.mjs",
  "server.ts.txt",
];

/** The name of the mod's script, if it has one. */
export function findScript({ folder, manifest, diagnostics }: InstalledMod): string | undefined {
  const [entry, ignored] = ENTRIES.filter((name) => {
    const found = folder.find(name);
    if ("code" in found && found.code !== "missing-file") diagnostics.push(diagnoseFile(folder.shown(name), found));
    return !("code" in found);
  });
  if (ignored) {
    const message = `${ignored} is not used, because the mod has a ${entry}`;
    const hint = `remove it: the host compiles ${entry} itself`;
    diagnostics.push(diagnoseFile(folder.shown(ignored), noEffect(message, hint)));
  }
  const stray = entry === undefined && !manifest.library && LIKELY_MEANT.find((name) => !("code" in folder.find(name)));
  if (stray) {
    const message = `${stray} is never run, because a mod's script is called server.ts or server.js`;
    const hint = "rename it, or import it from a server.ts beside mod.toml";
    diagnostics.push(diagnoseFile(folder.shown(stray), noEffect(message, hint)));
  }
  return entry;
}

/** The path of the mod's library, if it has one that can be found. */
export function libraryPath({ folder, manifest: { library } }: InstalledMod): string | undefined {
  const path = library && findOwnFile(folder, library.value);
  return typeof path === "string" ? path : undefined;
}
