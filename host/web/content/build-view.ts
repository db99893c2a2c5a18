import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  CapsuleGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  Matrix3,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  type Object3D,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { extentsOf, type ViewShape } from "../../../sdk/map-objects/shapes.ts";
import type { ViewItem } from "../../content/props.ts";
import { addTo } from "../../formats/multimap.ts";
import { buildText } from "./view-text.ts";

type ShapeItem = Extract<ViewItem, { kind: "shape" }>;
export type ViewLight = Extract<ViewItem, { kind: "light" }>;

/**
 * A map object's view, in the object's own frame. Its shapes become one mesh for each kind of material: lit or glowing,
 * opaque or not. Scenes are cloned from `sceneOf`, and share its geometry. Lights are left to the effects layer.
 */
export function buildView(items: readonly ViewItem[], sceneOf: (hash: string) => Object3D | undefined): Object3D {
  const view = new Group();
  const byMaterial = new Map<string, ShapeItem[]>();
  for (const item of items) {
    if (item.kind === "shape") {
      const material = `${item.glow} ${item.color.length > 7}`;
      addTo(byMaterial, material, item);
    } else if (item.kind !== "light") {
      const scene = item.kind === "scene" ? sceneOf(item.hash) : undefined;
      const part = item.kind === "text" ? buildText(item) : scene && clone(scene);
      if (!part) continue;
      const holder = new Group().add(part);
      holder.position.fromArray(item.offset);
      holder.quaternion.fromArray(item.rotation);
      holder.scale.fromArray(item.scale);
      view.add(holder);
    }
  }
  for (const shapes of byMaterial.values()) view.add(mergeShapes(shapes));
  return view;
}

function mergeShapes(items: readonly ShapeItem[]): Mesh {
  const { glow, color } = items[0] as ShapeItem;
  const transparent = color.length > 7;
  const units = new Map<string, BufferGeometry>();
  const parts = items.map((item) => {
    const { key, size, build } = recipeOf(item);
    if (!units.has(key)) units.set(key, build());
    return { item, size, unit: units.get(key) as BufferGeometry };
  });
  const vertices = parts.reduce((sum, { unit }) => sum + unit.getAttribute("position").count, 0);
  const attribute = (size: number) => new BufferAttribute(new Float32Array(vertices * size), size);
  const [positions, normals, colors] = [attribute(3), attribute(3), attribute(transparent ? 4 : 3)];
  const corners: number[] = [];
  const [matrix, turn, point] = [new Matrix4(), new Matrix3(), new Vector3()];
  let first = 0;
  for (const { item, size, unit } of parts) {
    const stretch = size.multiply(new Vector3(...item.scale));
    turn.getNormalMatrix(matrix.compose(new Vector3(...item.offset), new Quaternion(...item.rotation), stretch));
    const { r, g, b } = new Color(item.color.slice(0, 7));
    const rgba = transparent ? [r, g, b, Number.parseInt(item.color.slice(7), 16) / 255] : [r, g, b];
    const [position, normal] = [unit.getAttribute("position"), unit.getAttribute("normal")];
    for (let vertex = 0; vertex < position.count; vertex++) {
      const at = first + vertex;
      point
        .fromBufferAttribute(position, vertex)
        .applyMatrix4(matrix)
        .toArray(positions.array, at * 3);
      point
        .fromBufferAttribute(normal, vertex)
        .applyNormalMatrix(turn)
        .toArray(normals.array, at * 3);
      colors.set(rgba, at * rgba.length);
    }
    const own = Array.from(unit.index?.array ?? Array(position.count).keys());
    // A mirroring transform reverses the triangles' winding.
    for (const corner of matrix.determinant() < 0 ? own.reverse() : own) corners.push(first + corner);
    first += position.count;
  }
  const geometry = new BufferGeometry().setIndex(corners);
  geometry.setAttribute("position", positions).setAttribute("normal", normals).setAttribute("color", colors);
  const look = { vertexColors: true, transparent, depthWrite: !transparent };
  const material = glow
    ? new MeshBasicMaterial({ ...look, toneMapped: false })
    : new MeshStandardMaterial({ ...look, roughness: 0.85 });
  return new Mesh(geometry, material);
}

/** A geometry that all shapes with the same `key` share, and the size to stretch it to. */
function recipeOf({ shape, scale }: ShapeItem): { key: string; size: Vector3; build(): BufferGeometry } {
  const across = "radius" in shape ? shape.radius * Math.max(...scale.map(Math.abs)) : 0;
  // Small shapes get fewer sides, since a field of flowers has thousands of them.
  const sides = across < 0.1 ? 6 : across < 0.3 ? 10 : across < 1 ? 16 : 24;
  if (shape.kind !== "capsule") {
    return {
      key: `${shape.kind} ${sides}`,
      size: new Vector3(...extentsOf(shape)),
      build: () => unitOf(shape.kind, sides),
    };
  }
  const { radius, length } = shape;
  const build = () => new CapsuleGeometry(radius, length, Math.ceil(sides / 4), sides);
  return { key: `${radius} ${length} ${sides}`, size: new Vector3(1, 1, 1), build };
}

/** A geometry that fills a cube of 1 m. */
function unitOf(kind: Exclude<ViewShape["kind"], "capsule">, sides: number): BufferGeometry {
  if (kind === "box") return new BoxGeometry();
  if (kind === "sphere") return new SphereGeometry(0.5, sides, Math.ceil(sides * 0.6));
  if (kind === "cone") return new ConeGeometry(0.5, 1, sides);
  if (kind === "cylinder") return new CylinderGeometry(0.5, 0.5, 1, sides);
  // A box whose top is pinched to a ridge.
  const prism = new BoxGeometry().toNonIndexed();
  const position = prism.getAttribute("position");
  for (let vertex = 0; vertex < position.count; vertex++) if (position.getY(vertex) > 0) position.setZ(vertex, 0);
  prism.computeVertexNormals();
  const normal = prism.getAttribute("normal");
  const hasArea = (vertex: number) => new Vector3().fromBufferAttribute(normal, vertex).lengthSq() > 0;
  return prism.setIndex([...Array(position.count).keys()].filter(hasArea));
}
