import { MAP_LIMITS } from "../../../features/maps/file/map-limits.ts";
import type { CellRect } from "../model/resize.ts";
import type { GroundVersion } from "./ground-version.ts";
import { type Conflict, mapVersions, type Versions } from "./merge-values.ts";

/** A cell that a side has put something on. */
export interface OccupiedCell {
  readonly column: number;
  readonly row: number;
  readonly side: GroundVersion;
  /** What stands there. */
  readonly title: string;
}

type Span = readonly [start: number, end: number];

/** The merged map's size: both sides' resizes apply, but never cut off what the other side changed or placed. */
export function mergeFrames(
  grounds: Versions<GroundVersion>,
  occupied: readonly OccupiedCell[],
  conflicts: Conflict[],
): CellRect {
  const [base, mine, theirs] = grounds;
  const across = mapVersions(grounds, ({ frame }): Span => [frame.left, frame.left + frame.columns]);
  const down = mapVersions(grounds, ({ frame }): Span => [frame.top, frame.top + frame.rows]);
  const asked = [mergeSpans(across), mergeSpans(down)] as const;
  const margins: [across: number, down: number] = [0, 0];
  const beyond = (axis: 0 | 1, cell: number) => Math.max(0, asked[axis][0] - cell, cell + 1 - asked[axis][1]);
  const isCut = (column: number, row: number) => beyond(0, column) > margins[0] || beyond(1, row) > margins[1];
  const keep = (column: number, row: number) => {
    margins[0] = Math.max(margins[0], beyond(0, column));
    margins[1] = Math.max(margins[1], beyond(1, row));
  };
  for (const { column, row } of occupied) keep(column, row);
  for (const side of [mine, theirs]) {
    const { frame } = side;
    for (let row = frame.top; row < frame.top + frame.rows; row++) {
      for (let column = frame.left; column < frame.left + frame.columns; column++) {
        if (isCut(column, row) && side.hasChanged(base, column, row)) keep(column, row);
      }
    }
  }
  // A cut is undone on both sides, so that the middle stays where scripts expect it.
  const widened = (axis: 0 | 1, spans: Versions<Span>): Span => {
    const [start, end] = unionOf(spans);
    return [Math.max(start, asked[axis][0] - margins[axis]), Math.min(end, asked[axis][1] + margins[axis])];
  };
  const [[left, right], [top, bottom]] = [widened(0, across), widened(1, down)];
  const whole = { left, top, columns: right - left, rows: bottom - top };
  const fits =
    Math.max(whole.columns, whole.rows) <= MAP_LIMITS.cellsPerSide && whole.columns * whole.rows <= MAP_LIMITS.cells;
  const frame = fits ? whole : mine.frame;
  if (!fits || isConflict(across) || isConflict(down) || margins.some((margin) => margin > 0)) {
    const [yours, file, kept] = [mine.frame, theirs.frame, frame].map(({ columns, rows }) => `${columns} by ${rows}`);
    const result = fits
      ? `It is now ${kept}, so that the work of both is on it.`
      : "Together they pass the limit, so yours stands, and the file's cells beyond it are cut.";
    conflicts.push({
      subject: "the map's size",
      outcome: `Yours was ${yours} cells, and the file's ${file}. ${result}`,
    });
  }
  return frame;
}

function mergeSpans(spans: Versions<Span>): Span {
  const [base, mine, theirs] = spans;
  if (isConflict(spans)) return unionOf(spans);
  return String(mine) === String(base) ? theirs : mine;
}

function unionOf([, mine, theirs]: Versions<Span>): Span {
  return [Math.min(mine[0], theirs[0]), Math.max(mine[1], theirs[1])];
}

function isConflict(spans: Versions<Span>): boolean {
  return new Set(spans.map(String)).size === 3;
}
