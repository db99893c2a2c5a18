import { realpathSync } from "node:fs";
import { basename, dirname, extname, relative, resolve } from "node:path";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import { enclosingMod } from "../../content/enclosing-mod.ts";
import type { Loader } from "../../content/loading/load-step.ts";
import { ModFolder } from "../../content/mod-folder.ts";
import { readFile } from "../../content/read-file.ts";
import { shownPath } from "../../content/shown-path.ts";
import { diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import type { SceneSource } from "../../formats/gltf/scene.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import type { FileLocation, Inspection } from "./inspection.ts";

type Inspector = (file: SceneSource, location: FileLocation) => Promise<Inspection>;

const scene: Inspector = async (file) => (await import("./inspect-scene.ts")).inspectScene(file);
const levels: Inspector = async (_, at) => (await import("./inspect-levels.ts")).inspectLevels(at);

/** By file ending. Each imports its reader only when it runs. */
const INSPECTORS: ReadonlyMap<string, Inspector> = new Map([
  [".ron", async (file) => (await import("./inspect-ron.ts")).inspectRon(file)],
  [".glb", scene],
  [".gltf", scene],
  ...[".ldtk", ".ldtkl", ".tmx", ".tmj", ".world", ".json", ".xml"].map((ending) => [ending, levels] as const),
]);

/** The loader's job for `modyard inspect`: reads one file as a session would. */
export async function inspectFile(request: { readonly file: string }, { monitor }: Loader): Promise<Inspection> {
  const path = resolve(request.file);
  const file = shownPath(path);
  const bytes = readFile(path, basename(path), CONTENT_LIMITS.fileBytes);
  if ("code" in bytes) return { diagnostics: [diagnoseFile(file, bytes)] };
  const inspector = INSPECTORS.get(extname(path).toLowerCase());
  if (!inspector) return { diagnostics: [diagnoseFile(file, unknownKind(path))] };

  const home = dirname(realpathSync(path));
  const modRoot = enclosingMod(home);
  const folder = new ModFolder(modRoot ?? home);
  const from = relative(folder.root, home).replaceAll("\\", "/").normalize("NFC");
  monitor.nowReading({ mod: null, file });
  const inspected: SceneSource = {
    file,
    bytes,
    readReferenced(written) {
      const found = folder.read(written, CONTENT_LIMITS.fileBytes, from);
      if (!("code" in found)) return found;
      // A file outside any mod may refer to parent folders. Those are not read, but count as missing, not as an error.
      return { ...found, missing: found.code === "missing-file" || (found.code === "outside-mod" && !modRoot) };
    },
  };
  return inspector(inspected, { path: realpathSync(path), mod: modRoot ? folder : undefined });
}

function unknownKind(path: string): Fault {
  const hint = `give a file that ends in ${quoteAll(INSPECTORS.keys(), "or")}; "modyard check" reads manifests and scripts`;
  return { code: "wrong-file-type", message: `${quote(basename(path))} is not of a kind that can be inspected`, hint };
}
