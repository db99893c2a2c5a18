import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export type Files = Record<string, string | Uint8Array>;

/** A temporary folder holding these files, removed when the test ends. */
export function folderWith(files: Files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "modyard-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
}

/** The files of the mod `id` ("author:mod"); `manifest` follows a valid [mod] table. */
export function mod(id: string, manifest = "", script?: string, more: Files = {}): Files {
  const files: Files = { "mod.toml": `[mod]\nversion = "1.0.0"\n${manifest}`, ...more };
  if (script !== undefined) files["server.ts"] = script;
  return Object.fromEntries(Object.entries(files).map(([path, data]) => [`${id.replace(":", "/")}/${path}`, data]));
}

export function workshopWith(...mods: Files[]) {
  return folderWith(Object.assign({}, ...mods));
}
