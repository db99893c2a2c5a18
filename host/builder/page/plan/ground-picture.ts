import type { Ground, Terrain } from "../../../content/ground/terrain.ts";
import type { CellArea } from "../../../content/ground/terrain-faces.ts";
import type { Editor } from "../editor.ts";

const WATER = [52, 140, 205] as const;
/** Pixels along a glTF map's longer side. */
const SAMPLES = 384;

/** The ground from above, a pixel a cell, so that drawing it costs the same however large the map is. */
export class GroundPicture {
  readonly canvas = document.createElement("canvas");
  readonly #context = this.canvas.getContext("2d") as CanvasRenderingContext2D;
  readonly #editor: Editor;
  #ground: Ground | null = null;

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  /** Returns whether the ground has been replaced. */
  refresh(): boolean {
    const { ground, draft } = this.#editor;
    if (ground === this.#ground) return false;
    this.#ground = ground;
    const { columns = 1, rows = 1 } = draft.terrain?.grid ?? {};
    Object.assign(this.canvas, { width: columns, height: rows });
    if (draft.terrain) this.painted({ column: 0, row: 0, endColumn: columns, endRow: rows });
    else if (ground) this.#sample(ground);
    return true;
  }

  painted({ column, row, ...ends }: CellArea): void {
    const { terrain } = this.#editor.draft;
    if (!terrain || terrain !== this.#ground) return;
    const { columns, rows } = terrain.grid;
    // A cell's shade depends on those before it.
    const image = new ImageData(Math.min(columns, ends.endColumn + 1) - column, Math.min(rows, ends.endRow + 1) - row);
    const { width, height, data } = image;
    for (let down = 0; down < height; down++) {
      for (let across = 0; across < width; across++) {
        paintCell(terrain, (row + down) * columns + column + across, data, (down * width + across) * 4);
      }
    }
    this.#context.putImageData(image, column, row);
  }

  #sample(ground: Ground): void {
    const { min, max } = this.#editor.extent;
    const step = Math.max(max[0] - min[0], max[1] - min[1]) / SAMPLES;
    const [width, height] = [Math.ceil((max[0] - min[0]) / step) || 1, Math.ceil((max[1] - min[1]) / step) || 1];
    const heights = Array.from({ length: width * height }, (_, at) =>
      ground.heightAt(min[0] + ((at % width) + 0.5) * step, min[1] + (Math.floor(at / width) + 0.5) * step),
    );
    const { min: low, max: high } = this.#editor.sceneGround?.bounds ?? { min: [0, 0, 0], max: [0, 0, 0] };
    const image = new ImageData(width, height);
    for (const [at, y] of heights.entries()) {
      if (y === null) continue;
      const slope = Math.max(-1, Math.min(1, (y - (heights[at - width - 1] ?? y)) / step / 2));
      const grey = 105 + (100 * (y - low[1])) / (high[1] - low[1] || 1) + 40 * slope;
      image.data.set([grey, grey + 5, grey + 14, 255], at * 4);
    }
    Object.assign(this.canvas, { width, height });
    this.#context.putImageData(image, 0, 0);
  }
}

/** Higher is lighter, and light falls from the top left. */
function paintCell({ grid }: Terrain, cell: number, pixels: Uint8ClampedArray, at: number): void {
  const { columns, cells, levels, water, blocks } = grid;
  const block = cells[cell] ? blocks[(cells[cell] as number) - 1] : undefined;
  if (!block) return;
  const level = levels[cell] as number;
  const west = cell % columns > 0 ? (levels[cell - 1] as number) : level;
  const north = cell >= columns ? (levels[cell - columns] as number) : level;
  const light = 0.8 + (0.55 * level) / (level + 6) + 0.04 * Math.max(-4, Math.min(4, 2 * level - west - north));
  const depth = (water[cell] as number) - level;
  const wet = depth > 0 ? Math.min(0.95, 0.68 + 0.08 * depth) : 0;
  for (let part = 0; part < 3; part++) {
    const dry = ((block.color >>> (24 - 8 * part)) & 255) * light;
    pixels[at + part] = dry * (1 - wet) + (WATER[part] as number) * wet;
  }
  pixels[at + 3] = 255;
}
