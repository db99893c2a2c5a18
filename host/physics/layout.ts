import type { PartFields } from "../../sdk/fields.ts";
import { ONE, type Quat, UNTURNED, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { CollisionPiece, Form, Shape } from "../content/content.ts";
import type { Scene, TriangleMesh } from "../formats/gltf/scene.ts";

/** What scripts have changed of an instance's parts, by index into its scene's nodes. */
export type PartPoses = ReadonlyMap<number, Partial<PartFields>>;

/** The x, y and z axes after a transform: the columns of its matrix. */
export type Axes = readonly [Vec3, Vec3, Vec3];

interface Frame {
  readonly origin: Vec3;
  readonly axes: Axes;
}

/** A collider's geometry. Equal keys are equal geometry. */
export type Geometry = { readonly key: string } & (
  | { readonly kind: "shape"; readonly shape: Shape; readonly scale: Vec3 }
  | { readonly kind: "mesh" | "hull" | "box"; readonly mesh: TriangleMesh; readonly stretch: Axes }
);

/** One collider of an instance, placed relative to the entity's position and rotation. */
export interface PieceLayout {
  /** The scene's node that it belongs to, or -1 for a shape, and -2 for a piece of a compound. */
  readonly node: number;
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly geometry: Geometry;
}

/** Rapier cannot work with geometry that has been scaled flat. */
const MIN_SCALE = 1e-3;
/** Scales multiply down a tree of parts; past this, Rapier's 32-bit floats would overflow. */
const MAX_STRETCH = 1e6;

/**
 * Lays out an instance's colliders: one for a shape, and one for each node of a scene that has triangles. Rapier's
 * colliders have no scale, so scale, mirroring and shear go into the geometry and only a rigid pose remains.
 */
export function layOut(form: Form, scenes: readonly Scene[], scale: Vec3, parts?: PartPoses): PieceLayout[] {
  if (form.kind === "shape") {
    return [{ node: -1, position: ZERO, rotation: UNTURNED, geometry: shapeGeometry(form.shape, scale) }];
  }
  if (form.kind === "compound") return form.pieces.map((piece) => layOutPiece(piece, scale));
  const scene = scenes[form.scene] as Scene;
  if (form.collider === "sphere") return sphereOf(scene, scale);
  const frames = framesOf(scene, scale, parts);
  let atRest: Frame[] | undefined;
  const pieces: PieceLayout[] = [];
  for (const [index, node] of scene.nodes.entries()) {
    const mesh = scene.meshes[node.mesh];
    if (!mesh) continue;
    let frame = frames[index] as Frame;
    if (node.skeleton !== undefined && parts?.size) {
      atRest ??= framesOf(scene, scale);
      frame = carry(atRest[index] as Frame, atRest[node.skeleton], frames[node.skeleton]);
    }
    const { rotation, stretch } = splitRotation(frame.axes);
    const key = `${form.collider} ${form.scene}/${node.mesh} ${stretch}`;
    const geometry = { key, kind: form.collider, mesh, stretch };
    pieces.push({ node: index, position: frame.origin, rotation, geometry });
  }
  return pieces;
}

/** The frame of each of the scene's nodes, in the entity's space. */
function framesOf({ nodes }: Scene, scale: Vec3, parts?: PartPoses): Frame[] {
  const root = { origin: ZERO, axes: axesOf(UNTURNED, scale) };
  const frames: Frame[] = [];
  for (const [index, node] of nodes.entries()) {
    const pose = parts?.get(index);
    const own = axesOf(pose?.rotation ?? node.rotation, pose?.scale ?? node.scale);
    frames.push(within(frames[node.parent] ?? root, { origin: pose?.position ?? node.position, axes: own }));
  }
  return frames;
}

function within(parent: Frame, { origin, axes }: Frame): Frame {
  return {
    origin: mapVector(vec.add(parent.origin, along(parent.axes, origin)), bounded),
    axes: mapAxes(axes, (axis) => mapVector(along(parent.axes, axis), bounded)),
  };
}

/** Where `frame` ends up if it is fixed to another, which moves from `from` to `to`. */
function carry(frame: Frame, from: Frame | undefined, to: Frame | undefined): Frame {
  if (!from || !to) return frame;
  const [x, y, z] = from.axes;
  const volume = vec.dot(vec.cross(x, y), z);
  const rows = [vec.cross(y, z), vec.cross(z, x), vec.cross(x, y)];
  const back = (point: Vec3) => mapVector([0, 1, 2], (axis) => vec.dot(rows[axis] as Vec3, point) / volume);
  const local = { origin: back(vec.sub(frame.origin, from.origin)), axes: mapAxes(frame.axes, back) };
  return [local.origin, ...local.axes].flat().every(Number.isFinite) ? within(to, local) : frame;
}

/** One sphere for the whole scene, as wide as its longest side. A hull of a ball's facets would not roll straight. */
function sphereOf({ nodes, meshes, drawnBounds }: Scene, scale: Vec3): PieceLayout[] {
  const node = nodes.findIndex(({ mesh }) => meshes[mesh]);
  if (node < 0 || !drawnBounds) return [];
  const { min, max } = drawnBounds;
  const axes = axesOf(UNTURNED, scale);
  const radius = bounded(Math.max(MIN_SCALE, ...along(axes, vec.sub(max, min)).map(Math.abs)) / 2);
  const geometry = { key: `sphere ${radius}`, kind: "shape", shape: { kind: "sphere", radius }, scale: ONE } as const;
  return [{ node, position: mapVector(along(axes, vec.lerp(min, max, 0.5)), bounded), rotation: UNTURNED, geometry }];
}

/** A shape cannot shear, so a rotated piece of an unevenly scaled entity is stretched along its own axes. */
function layOutPiece({ shape, offset, rotation }: CollisionPiece, scale: Vec3): PieceLayout {
  const frame = axesOf(UNTURNED, scale);
  const axes = mapAxes(axesOf(rotation, ONE), (axis) => along(frame, axis));
  const isEven = scale[0] > 0 && scale.every((value) => value === scale[0]);
  // Rounded, so that a round shape that is stretched alike along two axes stays round.
  const lengths: Vec3 = isEven ? scale : mapVector([0, 1, 2], (axis) => Math.fround(vec.length(axes[axis] as Vec3)));
  return {
    node: -2,
    position: along(frame, offset),
    rotation: isEven ? rotation : splitRotation(axes).rotation,
    geometry: shapeGeometry(shape, lengths),
  };
}

function shapeGeometry(shape: Shape, scale: Vec3): Geometry {
  const size = mapVector(scale, (value) => Math.max(MIN_SCALE, Math.abs(value)));
  return { key: `${JSON.stringify(shape)} ${size}`, kind: "shape", shape, scale: size };
}

export function along([x, y, z]: Axes, point: Vec3): Vec3 {
  return vec.add(vec.add(vec.scale(x, point[0]), vec.scale(y, point[1])), vec.scale(z, point[2]));
}

export function axesOf(rotation: Quat, scale: Vec3): Axes {
  const [x, y, z] = mapVector(scale, (value) => (value === 0 ? MIN_SCALE : value));
  return [vec.rotate([x, 0, 0], rotation), vec.rotate([0, y, 0], rotation), vec.rotate([0, 0, z], rotation)];
}

/** Gram-Schmidt: the axes are `rotation` applied to `stretch`. */
function splitRotation(axes: Axes): { rotation: Quat; stretch: Axes } {
  const x = vec.normalize(axes[0]);
  const z = vec.normalize(vec.cross(x, axes[1]));
  const y = vec.cross(z, x);
  if (!(vec.length(y) > 0.5)) return { rotation: UNTURNED, stretch: axes };
  // Rounding lets a part that only turns keep its geometry, instead of a new one each tick.
  const grain = 2 ** (Math.floor(Math.log2(Math.max(...axes.map(vec.length)) * 1.1)) - 20);
  const round = (value: number): number => Math.round(value / grain) * grain + 0;
  const stretch = mapAxes(axes, (axis) => mapVector([vec.dot(axis, x), vec.dot(axis, y), vec.dot(axis, z)], round));
  return { rotation: rotationOfAxes(x, y, z), stretch };
}

function rotationOfAxes(x: Vec3, y: Vec3, z: Vec3): Quat {
  // Each row is the quaternion times four of one of its own parts; the largest of them is the best conditioned.
  const rows: Quat[] = [
    [1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
    [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
    [z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ];
  const lengths = rows.map((row) => Math.hypot(...row));
  const length = Math.max(...lengths);
  const best = rows[lengths.indexOf(length)] as Quat;
  return [best[0] / length, best[1] / length, best[2] / length, best[3] / length];
}

function bounded(value: number): number {
  return Math.max(-MAX_STRETCH, Math.min(MAX_STRETCH, value));
}

function mapVector([x, y, z]: Vec3, change: (value: number) => number): Vec3 {
  return [change(x), change(y), change(z)];
}

function mapAxes([x, y, z]: Axes, change: (axis: Vec3) => Vec3): Axes {
  return [change(x), change(y), change(z)];
}
