import { vec } from "../../sdk/vectors.ts";
import { halfLengthOf } from "./extent.ts";
import type { PieceLayout } from "./layout.ts";

/** The radius of a sphere around the entity's origin that contains the piece. It reads every vertex of a mesh. */
export function radiusOfPiece({ position, geometry }: PieceLayout): number {
  if (geometry.kind === "shape") {
    const { shape, scale } = geometry;
    const radius = shape.kind === "box" ? vec.length(shape.size) / 2 : shape.radius + halfLengthOf(shape);
    return vec.length(position) + radius * Math.max(...scale);
  }
  const furthest = geometry.mesh.positions.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return vec.length(position) + furthest * geometry.stretch.reduce((sum, axis) => sum + vec.length(axis), 0);
}
