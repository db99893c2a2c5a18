import { BakedLevel } from "../../host/content/ground/baked-level.ts";
import { Canvas } from "../../host/features/maps/readiness/canvas.ts";
import { attributes } from "../formats/tiled/support.ts";
import { archetype, GAMEMODE, loadMods } from "./loading.ts";
import { mod } from "./workshop.ts";

export const [GREEN, BLUE, RED, YELLOW, MAGENTA] = [0x00ff00, 0x0000ff, 0xff0000, 0xffff00, 0xff00ff];

/** A PNG of squares of `side` pixels, from their colours row by row. */
export function squares(side: number, ...rows: number[][]) {
  const canvas = new Canvas(rows[0].length * side, rows.length * side);
  for (const at of canvas.pixels.keys())
    canvas.pixels[at] = rows[Math.floor(at / canvas.width / side)][Math.floor((at % canvas.width) / side)];
  return canvas.toPng();
}

/** The tiles of `sheet.png`: 1 is green floor, 2 a blue wall, 3 a red step, 4 yellow and 5 magenta. */
export const sheet = (body = "", more = {}, image = {}) =>
  `<tileset${attributes({ firstgid: 1, tilewidth: 16, tileheight: 16, ...more })}>
    <image source="sheet.png"${attributes(image)}/><tile id="1" type="wall"/><tile id="2" type="step"/>${body}
  </tileset>`;

/** Each character of a row is a tile's number. */
export const layer = (name: string, rows: string[], more = {}) =>
  `<layer${attributes({ name, ...more })}><data encoding="csv">${[...rows.join("")]}</data></layer>`;

/** A map with these rows as its layer "Floor", and `body` after that. */
export const mapOf = (rows: string[], body = "", tilesets = sheet(), floor = {}) =>
  `<map orientation="orthogonal" width="${rows[0].length}" height="${rows.length}" tilewidth="16" tileheight="16">
    ${tilesets}${layer("Floor", rows, floor)}${body}
  </map>`;

/** A mod whose world "land" has maps named 0.tmx and on, each at `[x, z]` metres. A cell is a metre, and a step 0.4 m high. */
export function tiledLand(maps: [string, number, number][], { toml = "", script = undefined, files = {} } = {}) {
  const world = `[[declares.world]]
id = "land"
file = "land.world"
pixels_per_metre = 16
ground = [{ layer = "Floor" }, { layer = "Floor", values = "step", height = 0.4 }]
walls = { layer = "Floor", values = "wall", height = 2 }`;
  const places = maps.map(([, x, z], at) => ({ fileName: `${at}.tmx`, x: x * 16, y: z * 16 }));
  return mod("a:land", `${GAMEMODE}${archetype("crate")}${world}\n${toml}`, script, {
    ...Object.fromEntries(maps.map(([map], at) => [`${at}.tmx`, map])),
    "land.world": JSON.stringify({ maps: places }),
    "sheet.png": squares(16, [GREEN, BLUE, RED], [YELLOW, MAGENTA, MAGENTA]),
    ...files,
  });
}

/** Loads a mod's world "land". Each level has its objects, and `picture` as peers get it. */
export async function loadLand(files) {
  const reading = await loadMods([files], { map: "land" });
  const levels = (reading.content?.map.ground.levels ?? []).map(({ hash, peerFile, fields }) => {
    const level = new BakedLevel(reading.loaded.files.get(hash));
    const objects = Array.from({ length: level.header.objects }, (_, at) => level.object(at));
    return { fields, objects, picture: new BakedLevel(reading.loaded.files.get(peerFile.hash)).unpack() };
  });
  return { ...reading, levels };
}
