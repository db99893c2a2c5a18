// The codes of exact moves, which packet.ts lays out. They are whole bytes, since those are quicker to write than bits.

/** A byte below `large` is a move with small residuals. */
export const MoveCode = {
  large: 243,
  upright: 244,
  free: 245,
  end: 246,
  /** In a near list: the mover at this place leaves it. */
  leave: 247,
  /** In a cell: `skip + n` skips n indices. With an n of 0, their count follows. */
  skip: 247,
} as const;

export const MOST_SKIPPED = 255 - MoveCode.skip;

/** The byte for residuals of up to 4 steps along x and z and 1 along y, where things turn less. For larger ones, -1. */
export function smallMoveCode(x: number, y: number, z: number): number {
  return (x + 4) >>> 0 < 9 && (y + 1) >>> 0 < 3 && (z + 4) >>> 0 < 9
    ? (Math.imul(x, 27) + Math.imul(y, 9) + z + 121) | 0
    : -1;
}

/** The three residuals of each such byte. */
export const SMALL_MOVES = Int8Array.from(
  Array.from({ length: MoveCode.large }, (_, code) => [
    Math.floor(code / 27) - 4,
    (Math.floor(code / 9) % 3) - 1,
    (code % 9) - 4,
  ]).flat(),
);
