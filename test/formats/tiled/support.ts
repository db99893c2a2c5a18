import { expect } from "vitest";
import { Canvas } from "../../../host/features/maps/readiness/canvas.ts";
import { resolveBeside } from "../../../host/formats/levels/level-files.ts";
import { openProject } from "../../../host/formats/levels/open-project.ts";

/** Files by path: text, bytes, or a value to write as JSON. `reads` lists what was read. */
export function memoryFiles(contents) {
  const reads = [];
  const missing = (path) => ({ code: "missing-file", message: `there is no file "${path}"`, hint: "restore it" });
  const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);
  return {
    reads,
    resolve: resolveBeside,
    async read(path) {
      reads.push(path);
      const content = Object.hasOwn(contents, path) ? contents[path] : undefined;
      if (content === undefined) return missing(path);
      if (content instanceof Uint8Array) return content;
      return new TextEncoder().encode(typeof content === "string" ? content : JSON.stringify(content, null, 1));
    },
    probe: async (path) => (Object.hasOwn(contents, path) ? undefined : missing(path)),
    listBeside: async (path) =>
      Object.keys(contents)
        .filter((other) => folderOf(other) === folderOf(path))
        .map((other) => other.slice(folderOf(path).length)),
  };
}

/** Opens the first of the files and reads its first level. The image `tiles.png` is always there. */
export async function read(contents) {
  const opened = await openProject(
    Object.keys(contents)[0],
    memoryFiles({ ...contents, "tiles.png": new Canvas(128, 128).toPng() }),
  );
  const levels = opened.value?.worlds[0].levels;
  const level = levels && (await opened.value.readLevel(levels[0].id));
  return { levels, data: level?.value, diagnostics: [...opened.diagnostics, ...(level?.diagnostics ?? [])] };
}

export async function readSound(contents) {
  const { data, diagnostics } = await read(contents);
  expect(diagnostics).toEqual([]);
  return data;
}

/** The one error that the files give. */
export async function refusal(contents) {
  const { data, diagnostics } = await read(contents);
  expect(data).toBeUndefined();
  expect(diagnostics).toHaveLength(1);
  return diagnostics[0];
}

export const attributes = (values) =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${String(value).replace(/[&<"\n]/g, (c) => `&#${c.charCodeAt(0)};`)}"`)
    .join("");

const HEAD = { orientation: "orthogonal", width: 2, height: 2, tilewidth: 16, tileheight: 16 };
const SHEET = { name: "tiles", tilewidth: 16, tileheight: 16, tilecount: 64, columns: 8 };

export const tsx = (body = "", more = {}, image = "tiles.png") =>
  `<tileset${attributes({ ...SHEET, ...more })}><image source="${image}" width="128" height="128"/>${body}</tileset>`;

export const tsj = (more = {}) => ({ ...SHEET, image: "tiles.png", imagewidth: 128, imageheight: 128, ...more });

/** The body starts on line 4. */
export const tmx = (body, more = {}, tilesets = tsx("", { firstgid: 1 })) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<map${attributes({ ...HEAD, ...more })}>\n${tilesets}\n${body}\n</map>\n`;

export const tmj = (layers, more = {}) => ({ ...HEAD, type: "map", tilesets: [tsj({ firstgid: 1 })], layers, ...more });

export const csvLayer = (cells, more = {}) =>
  `<layer${attributes({ name: "ground", ...more })}><data encoding="csv">${cells}</data></layer>`;

export const objectsOf = (data) => data.layers.flatMap((layer) => layer.objects ?? []);

/** Each as `[column, row, tileset, tile, flips]`. */
export const cellsOf = (layer) =>
  [...layer.tiles].map((tile, at) => [layer.columns[at], layer.rows[at], layer.tilesets[at], tile, layer.flips[at]]);
