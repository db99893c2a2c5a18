import { type Vec3, vec } from "../../../../sdk/vectors.ts";
import { SceneGround } from "../../../content/ground/scene-ground.ts";
import { type Ground, Terrain } from "../../../content/ground/terrain.ts";
import { type Bounds, enclose } from "../../../formats/vectors.ts";
import { Canvas, mix, type Pixel } from "./canvas.ts";
import type { Navmesh, WalkableArea } from "./navmesh.ts";
import { worldCorners } from "./places.ts";
import type { CheckedMap, ReadinessFailure } from "./readiness.ts";
import { type Solids, triangleCorners } from "./solids.ts";
import { pointAt, tilesOver } from "./tiling.ts";

const [SIDE, MARGIN] = [1024, 32];
const [BLACK, WHITE, BACKDROP, WATER, GREY] = [0x000000, 0xffffff, 0x15171c, 0x3d8fe0, 0x9a9ca3];
const [CUT_OFF, SPAWN, FAILURE] = [0xffa726, 0x1456d8, 0xe5173f];
const Access = { none: 0, cutOff: 1, reached: 2 } as const;

interface Findings {
  readonly solids: Solids;
  readonly navmesh: Navmesh;
  readonly failures: readonly ReadinessFailure[];
  /** Whether an area can be reached from every spawn point. */
  isReached(area: WalkableArea): boolean;
}

interface Drawing {
  readonly canvas: Canvas;
  readonly bounds: Bounds;
  readonly scale: number;
  pixelOf(point: Vec3): Pixel;
}

/** The map from above as a PNG, with +x to the right and +z downwards, as its rows are written. */
export function drawMap(map: CheckedMap, findings: Findings): Uint8Array {
  const { solids, failures } = findings;
  const marks = [...map.spawns, ...map.props, ...failures].map(({ position }) => position);
  const drawing = drawingOf(enclose([solids.bounds.min, solids.bounds.max, ...marks]));
  const { canvas, pixelOf } = drawing;
  const accesses = accessesOf(drawing, findings);
  canvas.pixels.fill(BACKDROP);
  drawGround(drawing, map.ground);
  for (const [index, access] of accesses.entries()) {
    const color = canvas.pixels[index] as number;
    const isStripe = ((index % canvas.width) + Math.floor(index / canvas.width)) % 8 < 3;
    if (access === Access.reached || color === BACKDROP) continue;
    canvas.pixels[index] = access === Access.cutOff && isStripe ? mix(color, CUT_OFF, 0.7) : mix(color, BLACK, 0.45);
  }
  drawProps(drawing, map, solids, accesses);
  for (const [index, { position }] of map.spawns.entries()) {
    canvas.disc(pixelOf(position), 12, WHITE);
    canvas.disc(pixelOf(position), 10, SPAWN);
    canvas.number(pixelOf(position), index, WHITE);
  }
  for (const [index, { position }] of failures.entries()) {
    const [x, y] = pixelOf(position);
    canvas.disc([x, y], 19, WHITE, 13);
    canvas.disc([x, y], 18, FAILURE, 14);
    canvas.disc([x + 18, y - 18], 12, FAILURE);
    canvas.number([x + 18, y - 18], index + 1, WHITE);
  }
  return canvas.toPng();
}

function drawingOf(bounds: Bounds): Drawing {
  const { min, max } = bounds;
  const [width, , depth] = vec.sub(max, min);
  const scale = (SIDE - 2 * MARGIN) / Math.max(1, width, depth);
  const canvas = new Canvas(Math.round(width * scale) + 2 * MARGIN, Math.round(depth * scale) + 2 * MARGIN);
  return {
    canvas,
    bounds,
    scale,
    pixelOf: ([x, , z]) => [MARGIN + (x - min[0]) * scale, MARGIN + (z - min[2]) * scale],
  };
}

/** For each pixel, the best `Access` of the floors under it. */
function accessesOf({ canvas, pixelOf }: Drawing, { solids, navmesh, isReached }: Findings): Uint8Array {
  const accesses = new Uint8Array(canvas.pixels.length);
  for (const at of tilesOver(solids.bounds)) {
    const tile = navmesh.tile(at);
    if (!tile) continue;
    for (const polygon of tile.polygons) {
      const area = navmesh.areaOf(tile, polygon);
      const access = area && isReached(area) ? Access.reached : Access.cutOff;
      canvas.cover(polygon.corners.map(pixelOf), (index) => {
        accesses[index] = Math.max(accesses[index] as number, access);
      });
    }
  }
  return accesses;
}

/** Draws the ground. Higher ground is lighter, and a line marks each step. */
function drawGround({ canvas, bounds, scale, pixelOf }: Drawing, ground: Ground): void {
  const { pixels, width } = canvas;
  const heights = new Float32Array(pixels.length).fill(-Infinity);
  if (ground instanceof Terrain) {
    const { cells, blocks } = ground.grid;
    for (let index = 0; index < pixels.length; index++) {
      const x = bounds.min[0] + ((index % width) + 0.5 - MARGIN) / scale;
      const z = bounds.min[2] + (Math.floor(index / width) + 0.5 - MARGIN) / scale;
      const block = blocks[(cells[ground.cellAt(x, z)] ?? 0) - 1];
      if (!block) continue;
      heights[index] = ground.heightAt(x, z) as number;
      pixels[index] = mix(block.color >>> 8, WATER, ground.waterAt(x, z) === null ? 0 : 0.75);
    }
  } else if (ground instanceof SceneGround) {
    const { positions, indices } = ground.mesh;
    for (let first = 0; first < indices.length; first += 3) {
      const corners = Array.from(indices.subarray(first, first + 3), (index) => pointAt(positions, index));
      const [a, b, c] = corners as [Vec3, Vec3, Vec3];
      const [normal, [left, top]] = [vec.cross(vec.sub(b, a), vec.sub(c, a)), pixelOf(a)];
      if (normal[1] === 0) continue;
      canvas.cover(corners.map(pixelOf), (index, x, y) => {
        const height = a[1] - (normal[0] * (x + 0.5 - left) + normal[2] * (y + 0.5 - top)) / normal[1] / scale;
        heights[index] = Math.max(heights[index] as number, height);
        pixels[index] = GREY;
      });
    }
  }
  const range = Math.max(4, bounds.max[1] - bounds.min[1]);
  for (const [index, height] of heights.entries()) {
    if (height === -Infinity) continue;
    const isStep = [index + 1, index + width].some(
      (next) => Math.abs((heights[next] ?? height) - height) > 0.04 + 2 / scale,
    );
    const lit = mix(pixels[index] as number, WHITE, Math.max(0, Math.min(1, (height - bounds.min[1]) / range)) * 0.35);
    pixels[index] = isStep ? mix(lit, BLACK, 0.35) : lit;
  }
}

/** Colliders are filled and bounds are outlined, in the colour of the kind's icon. */
function drawProps(
  { canvas, pixelOf }: Drawing,
  { props, kinds }: CheckedMap,
  solids: Solids,
  accesses: Uint8Array,
): void {
  const icons = new Map(
    kinds.map(({ mod, kind, icon }) => [`${mod} ${kind}`, Number.parseInt(icon.color.slice(1, 7), 16)]),
  );
  const colors = new Map(props.map(({ key, object }) => [key, icons.get(`${object?.mod} ${object?.kind}`) ?? GREY]));
  for (const solid of solids.all) {
    const color = colors.get(solid.key) ?? GREY;
    const walked = mix(color, WHITE, 0.45);
    const corners = triangleCorners(solid).map(pixelOf);
    for (let first = 0; first < corners.length; first += 3) {
      canvas.cover(corners.slice(first, first + 3), (index) => {
        canvas.pixels[index] = accesses[index] === Access.reached ? walked : color;
      });
    }
  }
  for (const prop of props) {
    const corners = worldCorners(prop).map(pixelOf);
    const color = mix(colors.get(prop.key) ?? GREY, WHITE, 0.3);
    // The corners of the bottom face, in order around it.
    const outline = [0, 1, 5, 4].map((corner) => corners[corner] as Pixel);
    for (const [at, from] of outline.entries()) canvas.line(from, outline[(at + 1) % 4] as Pixel, color);
    if (!prop.approachPoint) continue;
    canvas.disc(pixelOf(prop.approachPoint), 4, BLACK);
    canvas.disc(pixelOf(prop.approachPoint), 3, WHITE);
  }
}
