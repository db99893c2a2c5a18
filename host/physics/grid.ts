import type { Bounds } from "../formats/vectors.ts";

/** The first and last cube along x, y and z. */
export type CubeRange = readonly [x0: number, y0: number, z0: number, x1: number, y1: number, z1: number];

/** Cubes along an axis. With cubes of 4 m, that covers more than the whole world. */
const SPAN = 2 ** 16;
/** Squares along an axis. With squares of 32 m, that is more than the world is wide, and keys stay small integers. */
export const SQUARE_SPAN = 2 ** 14;

/** The key of a square of a grid on the ground. It is never negative. */
export function squareKey(column: number, row: number): number {
  return (column + SQUARE_SPAN / 2) * SQUARE_SPAN + row + SQUARE_SPAN / 2;
}

export function cubeIndex(metres: number, size: number): number {
  return Math.max(0, Math.min(SPAN - 1, Math.floor(metres / size) + SPAN / 2));
}

export function cubeKey(x: number, y: number, z: number): number {
  return (x * SPAN + y) * SPAN + z;
}

export function cubeKeyAt(point: ArrayLike<number>, at: number, size: number): number {
  const x = cubeIndex(point[at] as number, size);
  return cubeKey(x, cubeIndex(point[at + 1] as number, size), cubeIndex(point[at + 2] as number, size));
}

function cubeOfKey(key: number): [x: number, y: number, z: number] {
  return [Math.floor(key / SPAN ** 2), Math.floor(key / SPAN) % SPAN, key % SPAN];
}

/** The cubes that the bounds overlap, after they are widened by `margin` on each side. */
export function cubesOf({ min, max }: Bounds, margin: number, size: number): CubeRange {
  return [
    cubeIndex(min[0] - margin, size),
    cubeIndex(min[1] - margin, size),
    cubeIndex(min[2] - margin, size),
    cubeIndex(max[0] + margin, size),
    cubeIndex(max[1] + margin, size),
    cubeIndex(max[2] + margin, size),
  ];
}

export function rangeHas(range: CubeRange | null, x: number, y: number, z: number): boolean {
  return (
    range !== null && x >= range[0] && y >= range[1] && z >= range[2] && x <= range[3] && y <= range[4] && z <= range[5]
  );
}

export function isSameRange(a: CubeRange, b: CubeRange): boolean {
  return a[0] === b[0] && a[1] === b[1] && a[2] === b[2] && a[3] === b[3] && a[4] === b[4] && a[5] === b[5];
}

export function countCubes(range: CubeRange): number {
  return (range[3] - range[0] + 1) * (range[4] - range[1] + 1) * (range[5] - range[2] + 1);
}

/** Visits the contents of the cubes in `range`. It reads at most `cubes.size` of them. */
export function visitCubes<T>(cubes: ReadonlyMap<number, T>, range: CubeRange, visit: (content: T) => void): void {
  if (countCubes(range) > cubes.size) {
    for (const [key, content] of cubes) if (rangeHas(range, ...cubeOfKey(key))) visit(content);
    return;
  }
  const [x0, y0, z0, x1, y1, z1] = range;
  for (let x = x0; x <= x1; x++) {
    for (let y = y0; y <= y1; y++) {
      for (let z = z0; z <= z1; z++) {
        const content = cubes.get(cubeKey(x, y, z));
        if (content) visit(content);
      }
    }
  }
}
