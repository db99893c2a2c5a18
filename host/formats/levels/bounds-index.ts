import type { MapBounds } from "./world-data.ts";

interface Box {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

type Branch = Box & ({ readonly index: number } | { readonly halves: readonly [Branch, Branch] });

/** Finds the rectangles that overlap another. It is a tree and not a grid, since levels come in any mix of sizes. */
export class BoundsIndex {
  /** The box around all rectangles. With none, it is empty and at (0, 0). */
  readonly bounds: MapBounds;
  readonly #root: Branch | undefined;

  constructor(rectangles: readonly MapBounds[]) {
    this.#root = grow(rectangles.map((bounds, index) => ({ ...boxOf(bounds), index })));
    const { left = 0, top = 0, right = 0, bottom = 0 } = this.#root ?? {};
    this.bounds = { x: left, y: top, width: right - left, height: bottom - top };
  }

  /** The indices of the rectangles that overlap `bounds`, ascending. A shared edge or corner does not count. */
  overlapping(bounds: MapBounds): number[] {
    const { left, top, right, bottom } = boxOf(bounds);
    const found: number[] = [];
    const open = this.#root ? [this.#root] : [];
    for (let branch = open.pop(); branch; branch = open.pop()) {
      if (!(branch.left < right && left < branch.right && branch.top < bottom && top < branch.bottom)) continue;
      if ("index" in branch) found.push(branch.index);
      else open.push(...branch.halves);
    }
    return found.sort((a, b) => a - b);
  }
}

function boxOf({ x, y, width, height }: MapBounds): Box {
  const end = (start: number, length: number) => (length === Number.POSITIVE_INFINITY ? length : start + length);
  return { left: x, top: y, right: end(x, width), bottom: end(y, height) };
}

function grow(leaves: Branch[]): Branch | undefined {
  if (leaves.length <= 1) return leaves[0];
  const across = (box: Box) => box.left + box.right;
  const down = (box: Box) => box.top + box.bottom;
  const middle = spread(leaves, across) >= spread(leaves, down) ? across : down;
  leaves.sort((a, b) => middle(a) - middle(b));
  const half = leaves.length >>> 1;
  const [first, second] = [grow(leaves.slice(0, half)), grow(leaves.slice(half))];
  if (!first || !second) return first ?? second;
  return {
    left: Math.min(first.left, second.left),
    top: Math.min(first.top, second.top),
    right: Math.max(first.right, second.right),
    bottom: Math.max(first.bottom, second.bottom),
    halves: [first, second],
  };
}

function spread(boxes: readonly Box[], measure: (box: Box) => number): number {
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const box of boxes) {
    least = Math.min(least, measure(box));
    most = Math.max(most, measure(box));
  }
  return most - least;
}
