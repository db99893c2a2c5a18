import {
  BoxGeometry,
  type BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  Mesh,
  MeshStandardMaterial,
  SphereGeometry,
} from "three";
import { ONE, type Vec3 } from "../../../sdk/vectors.ts";
import type { Shape } from "../../content/content.ts";
import { Model } from "./model.ts";

/** A shape as a model, which all shapes with the same `key` share, and the size to draw it at. */
export function shapeRecipe(shape: Shape): { key: string; size: Vec3; build(): Model } {
  const recipe = (size: Vec3, geometry: () => BufferGeometry, key: string = shape.kind) => ({
    key,
    size,
    build: () => new Model(new Mesh(geometry(), new MeshStandardMaterial({ roughness: 0.7 }))),
  });
  if (shape.kind === "box") return recipe(shape.size, () => new BoxGeometry());
  const { radius } = shape;
  if (shape.kind === "sphere") return recipe([radius, radius, radius], () => new SphereGeometry(1, 24, 14));
  if (shape.kind === "cylinder") return recipe([radius, shape.height, radius], () => new CylinderGeometry(1, 1, 1, 32));
  // A capsule cannot be scaled without distorting its ends, so each size has its own model.
  return recipe(ONE, () => new CapsuleGeometry(radius, shape.length, 6, 24), `capsule ${radius} ${shape.length}`);
}
