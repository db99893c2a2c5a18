import { vec } from "../../sdk/vectors.ts";
import type { Shape } from "../content/content.ts";
import { halfLengthOf } from "./extent.ts";
import type { PieceLayout } from "./layout.ts";

/** The radius of a sphere around the entity's origin that contains the piece. It reads every vertex of a mesh. */
export function radiusOfPiece({ position, geometry }: PieceLayout): number {
  if (geometry.kind === "shape")
    return vec.length(position) + radiusOfShape(geometry.shape) * Math.max(...geometry.scale);
  const furthest = geometry.mesh.positions.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return vec.length(position) + furthest * geometry.stretch.reduce((sum, axis) => sum + vec.length(axis), 0);
}

function radiusOfShape(shape: Shape): number {
  if (shape.kind === "box") return vec.length(shape.size) / 2;
  return shape.radius + halfLengthOf(shape);
}
