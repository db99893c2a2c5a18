import { attempt } from "../../runtime/attempt.ts";
import { latin1Bytes } from "../decode-text.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { MapBounds } from "../levels/world-data.ts";
import { quote } from "../wording.ts";
import { MapRefused } from "./budget.ts";
import { COMPRESSIONS, decompress } from "./decompress.ts";
import { type Element, toNumber } from "./element.ts";
import type { Grid } from "./grid.ts";
import { XmlElement } from "./xml-element.ts";

const LARGEST_GID = 2 ** 32 - 1;

/** A rectangle of a tile layer, in cells, and the element that holds its data. A finite layer is one chunk. */
export interface Chunk extends MapBounds {
  readonly element: Element;
}

export function listChunks(layer: Element, grid: Pick<Grid, "infinite" | "width" | "height">): Chunk[] {
  const data = dataOf(layer);
  if (!data) return [];
  const place = (element: Element, key: string) => element.whole(key, -LEVEL_LIMITS.largestCoordinate) ?? 0;
  const [x, y] = [place(layer, "x"), place(layer, "y")];
  const chunks = data.list("chunks", "chunk").map((element) => ({
    element,
    x: x + place(element, "x"),
    y: y + place(element, "y"),
    width: element.neededWhole("width") ?? 0,
    height: element.neededWhole("height") ?? 0,
  }));
  if (chunks.length > 0 || (grid.infinite && isBlank(data))) return chunks.filter(hasCells);
  const [width, height] = [layer.whole("width") ?? grid.width, layer.whole("height") ?? grid.height];
  const whole = { element: data, x: x + place(layer, "startx"), y: y + place(layer, "starty"), width, height };
  return [whole].filter(hasCells);
}

/** A chunk's global tile ids, row by row. The caller has counted its cells. Damaged data throws `MapRefused`. */
export async function decodeChunk(chunk: Chunk, layer: Element): Promise<Uint32Array> {
  const { element, width, height } = chunk;
  const cells = width * height;
  const format = dataOf(layer) ?? layer;
  const encoding = format.choice("encoding", ["csv", "base64"]);
  const compression = format.choice("compression", COMPRESSIONS);
  // An encoding or a size that was refused would only be reported again, as damage.
  if (layer.document.parsing.hasErrors) return new Uint32Array(0);
  const refuse = (problem: string): never => {
    const message = `the data of the layer ${quote(layer.text("name") ?? "")} ${problem}`;
    const hint = "restore the file from a copy, or save it from Tiled again; resize a map only in Tiled";
    element.report({ code: "bad-layer-data", message, hint }, "data");
    throw new MapRefused();
  };
  const wrongCount = (count: number) => refuse(`holds ${count} cells, but ${width} by ${height} is ${cells}`);

  const stored = element instanceof XmlElement ? (encoding ? element.content : element.gids) : element.raw("data");
  if (encoding === "base64" && typeof stored === "string") {
    const packed = attempt(() => latin1Bytes(atob(stored))) ?? refuse("is not base64");
    const bytes = compression ? await decompress(packed, compression, cells * 4) : packed;
    if (!bytes) return refuse(`is not ${compression} data of ${width} by ${height} cells`);
    if (bytes.length !== cells * 4) wrongCount(bytes.length / 4);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const gids = new Uint32Array(cells);
    for (let cell = 0; cell < cells; cell++) gids[cell] = view.getUint32(cell * 4, true);
    return gids;
  }

  const gids = new Uint32Array(cells);
  let count = 0;
  const add = (gid: number) => {
    if (Number.isInteger(gid) && gid >= 0 && gid <= LARGEST_GID) gids[count++] = gid;
    else refuse(`has no tile id in row ${Math.floor(count / width) + 1}, column ${(count % width) + 1}`);
  };
  if (Array.isArray(stored)) for (const gid of stored) add(toNumber(gid));
  else if (typeof stored === "string" && encoding === "csv") splitCsv(stored, add);
  else refuse("is neither a list of tile ids nor text with an encoding");
  return count === cells ? gids : wrongCount(count);
}

function dataOf(layer: Element): Element | undefined {
  return layer.syntax === "xml" ? layer.child("data") : layer;
}

function isBlank(data: Element): boolean {
  return data instanceof XmlElement ? data.gids.length === 0 && data.content.trim() === "" : !data.has("data");
}

function hasCells({ width, height }: Chunk): boolean {
  return width > 0 && height > 0;
}

/**
 * Calls `add` with each number, or with NaN for a field that is not all digits. A trailing comma is allowed, and so is
 * a missing one at the end of a row.
 */
function splitCsv(text: string, add: (gid: number) => void): void {
  let value = -1;
  let afterComma = true;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 32;
    if (code >= 48 && code <= 57) value = Math.max(value, 0) * 10 + code - 48;
    else if (code !== 44 && code > 32) value = Number.NaN;
    else {
      if (value !== -1) add(value);
      else if (code === 44 && afterComma) add(Number.NaN);
      afterComma = code === 44 || (afterComma && value === -1);
      value = -1;
    }
  }
}
