export { type MapObjectField, readMapObjectFields } from "./controls.ts";
export { type MapObject, type MapObjectOptions, MapObjectPlacement, type MapObjectViewProps } from "./declaration.ts";
export { defineMapObject, readMapObjects } from "./define.ts";
export { angleField, colorField, linesField } from "./field-helpers.ts";
export { findMapObject, type PlacedMapObject } from "./find-object.ts";
export { findMapObjectProblem } from "./find-problem.ts";
export type { MapObjectBuild, MapObjectCollider, MapObjectView, MapObjectViewItem } from "./results.ts";
export { box, type ColliderShape, capsule, cone, cylinder, prism, sphere, type ViewShape } from "./shapes.ts";
