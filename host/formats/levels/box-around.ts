import type { MapBounds, MapPoint } from "./world-data.ts";

/** With no points, it is empty and at (0, 0). */
export function boxAround(points: readonly MapPoint[]): MapBounds {
  const { x, y } = points[0] ?? { x: 0, y: 0 };
  let [left, top, right, bottom] = [x, y, x, y];
  for (const point of points) {
    [left, right] = [Math.min(left, point.x), Math.max(right, point.x)];
    [top, bottom] = [Math.min(top, point.y), Math.max(bottom, point.y)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}
