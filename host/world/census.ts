import type { Vec3 } from "../../sdk/vectors.ts";

/** In metres. A collider that is wider counts as large. */
export const BLOCK = 16;

const SPAN = 2 ** 14;

/** How many colliders, of all mods, have their middle in each block of space. */
export class Census {
  total = 0;
  /** Arrivals and departures, until the reader sets it back. */
  changes = 0;
  readonly #counts = new Map<number, number>();

  add(block: number, count: 1 | -1): void {
    const now = (this.#counts.get(block) ?? 0) + count;
    if (now === 0) this.#counts.delete(block);
    else this.#counts.set(block, now);
    this.total += count;
    this.changes++;
  }

  /** In the blocks that the box reaches into. It costs the fewer of those blocks and the occupied ones. */
  countIn([x, y, z]: Vec3, half: Vec3): number {
    const [x0, y0, z0] = [indexOf(x - half[0]), indexOf(y - half[1]), indexOf(z - half[2])];
    const [x1, y1, z1] = [indexOf(x + half[0]), indexOf(y + half[1]), indexOf(z + half[2])];
    let sum = 0;
    if ((x1 - x0 + 1) * (y1 - y0 + 1) * (z1 - z0 + 1) <= this.#counts.size) {
      for (let i = x0; i <= x1; i++)
        for (let j = y0; j <= y1; j++)
          for (let k = z0; k <= z1; k++) sum += this.#counts.get((i * SPAN + j) * SPAN + k) ?? 0;
      return sum;
    }
    for (const [block, count] of this.#counts) {
      const i = Math.floor(block / SPAN ** 2);
      const j = Math.floor(block / SPAN) % SPAN;
      const k = block % SPAN;
      if (i >= x0 && i <= x1 && j >= y0 && j <= y1 && k >= z0 && k <= z1) sum += count;
    }
    return sum;
  }
}

export function blockAt(point: ArrayLike<number>, at: number): number {
  return (
    (indexOf(point[at] as number) * SPAN + indexOf(point[at + 1] as number)) * SPAN + indexOf(point[at + 2] as number)
  );
}

function indexOf(coordinate: number): number {
  return Math.max(0, Math.min(SPAN - 1, Math.floor(coordinate / BLOCK) + SPAN / 2));
}
