import { Canvas, mix } from "../../../host/features/maps/readiness/canvas.ts";

export const TILE = 16;
/** Each kind of cell has a row of the image, with this many tiles that differ. */
export const VARIANTS = 4;

/** In the order of their IntGrid values, from 1. `stone` is a stone's width and height in pixels. */
export const CELLS = [
  { name: "floor", color: 0x9a8f7d, joint: 0x5d5548, stone: [8, 8] },
  { name: "wall", color: 0x747c8c, joint: 0x3b3f4a, stone: [8, 4] },
  { name: "carpet", color: 0xa32c35, joint: 0xc98f3c, stone: [16, 16] },
  { name: "dais", color: 0xcfc6ae, joint: 0x8b836f, stone: [16, 8] },
] as const;

/** The PNG file. */
export function tileset(): Uint8Array {
  const canvas = new Canvas(VARIANTS * TILE, CELLS.length * TILE);
  for (const [row, { name, color, joint, stone }] of CELLS.entries()) {
    for (let y = 0; y < TILE; y++) {
      for (let x = 0; x < canvas.width; x++) {
        const course = Math.floor(y / stone[1]);
        const along = (x + (name === "wall" && course % 2 ? stone[0] / 2 : 0)) % TILE;
        const [inX, inY, variant] = [along % stone[0], y % stone[1], Math.floor(x / TILE)];
        const isJoint = name === "carpet" ? Math.abs(inX - 7.5) + Math.abs(inY - 7.5) === 5 : inX === 0 || inY === 0;
        const wear = name === "carpet" ? 0 : scatter(Math.floor(along / stone[0]), course, variant + row * 9) * 0.22;
        const mossy = name === "wall" && variant === 3 && scatter(x >> 1, y >> 1, 5) > 0.72;
        const base = isJoint ? joint : mix(mossy ? 0x5c7a4a : color, 0x20202a, wear);
        const lit = !isJoint && name !== "carpet" && inY === 1 ? mix(base, 0xffffff, 0.12) : base;
        canvas.pixels[(row * TILE + y) * canvas.width + x] = mix(lit, 0, scatter(x, y, row) * 0.1);
      }
    }
  }
  return canvas.toPng();
}

/** From 0 up to 1, and always the same for the same numbers. */
export function scatter(a: number, b: number, c: number): number {
  let hash = Math.imul(a + 1, 0x27d4eb2d) ^ Math.imul(b + 1, 0x165667b1) ^ Math.imul(c + 1, 0x61c88647);
  hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
  return ((hash ^ (hash >>> 13)) >>> 0) / 2 ** 32;
}
