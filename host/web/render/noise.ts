import { DataTexture, LinearFilter, LinearMipmapLinearFilter, MathUtils, RepeatWrapping } from "three";

const SIDE = 256;
/** For each channel, the coarsest and the finest number of bumps across. */
const OCTAVES = [
  [4, 64],
  [32, 128],
  [3, 12],
] as const;

/** Noise that tiles, the same on every page: clouds in red, grain in green, and broad patches in blue. */
export function noiseTexture(): DataTexture {
  const pixels = new Uint8Array(SIDE * SIDE * 4).fill(255);
  MathUtils.seededRandom(7);
  for (const [channel, [coarsest, finest]] of OCTAVES.entries()) {
    const sums = new Float32Array(SIDE * SIDE);
    for (let cells = coarsest, weight = 0.55; cells <= finest; cells *= 2, weight /= 2) addOctave(sums, cells, weight);
    for (const [at, sum] of sums.entries()) pixels[at * 4 + channel] = Math.min(255, Math.max(0, 128 + 255 * sum));
  }
  const texture = new DataTexture(pixels, SIDE, SIDE);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.needsUpdate = true;
  return texture;
}

function addOctave(sums: Float32Array, cells: number, weight: number): void {
  const corners = Float32Array.from({ length: cells * cells }, () => MathUtils.seededRandom() - 0.5);
  const corner = (x: number, y: number): number => corners[(y % cells) * cells + (x % cells)] as number;
  const blend = (a: number, b: number, t: number): number => a + (b - a) * t * t * (3 - 2 * t);
  for (let at = 0; at < sums.length; at++) {
    const u = ((at % SIDE) * cells) / SIDE;
    const v = (Math.floor(at / SIDE) * cells) / SIDE;
    const x = Math.floor(u);
    const y = Math.floor(v);
    const near = blend(corner(x, y), corner(x + 1, y), u - x);
    const far = blend(corner(x, y + 1), corner(x + 1, y + 1), u - x);
    sums[at] = (sums[at] as number) + weight * blend(near, far, v - y);
  }
}
