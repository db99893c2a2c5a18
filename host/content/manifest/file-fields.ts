import { type Field, type Located, located, refuse, text } from "../../formats/toml/fields.ts";
import { quoteAll } from "../../formats/wording.ts";

const SCENES = [".glb", ".gltf"];
const SOUNDS = [".ogg", ".opus", ".mp3", ".wav", ".flac", ".m4a"];
const IMAGES = [".png", ".jpg", ".jpeg", ".webp", ".gif", ".avif"];
const WORLDS = [".ldtk", ".tmx", ".tmj", ".world", ".json"];

export const scenePath: Field<Located<string>> = pathTo(SCENES, "export the model as glTF 2.0");
export const soundPath: Field<Located<string>> = pathTo(SOUNDS, "convert it to one of these, which browsers play");
export const imagePath: Field<Located<string>> = pathTo(IMAGES, "convert it to one of these, which browsers show");
export const worldPath: Field<Located<string>> = pathTo(WORLDS, "name the file that LDtk or Tiled saved");

export function isImagePath(path: string): boolean {
  return hasEnding(path, IMAGES);
}

/**
 * TOML takes the backslash in "models\door.glb" for a faulty escape, and the one in "models\balloon.glb" for a
 * backspace. No author means either, so backslashes become slashes in paths with a known ending. The text's length
 * stays the same.
 */
export function repairWindowsPaths(toml: string): string {
  if (!toml.includes("\\")) return toml;
  return toml.replace(/"[^"\n]*"/g, (quoted) =>
    hasEnding(quoted.slice(0, -1), [...SCENES, ...SOUNDS, ...IMAGES, ...WORLDS])
      ? quoted.replace(/\\(\\|u[\da-fA-F]{4})?/g, (whole, realEscape) => (realEscape ? whole : "/"))
      : quoted,
  );
}

function pathTo(endings: readonly string[], hint: string): Field<Located<string>> {
  return located((node) => {
    const path = text(node)?.trim();
    if (path === undefined || hasEnding(path, endings)) return path;
    return refuse(node, { code: "wrong-file-type", expected: `a file that ends in ${quoteAll(endings, "or")}`, hint });
  });
}

function hasEnding(path: string, endings: readonly string[]): boolean {
  return endings.includes(path.slice(path.lastIndexOf(".")).toLowerCase());
}
