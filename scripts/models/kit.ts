import { Document, type Material, type Node, WebIO } from "@gltf-transform/core";
import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  Euler,
  LatheGeometry,
  Quaternion,
  Vector2,
  Vector3,
} from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { mergeGeometries, mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import type { Vec3 } from "../../host/formats/vectors.ts";

/** A node of a model. */
export interface Part {
  readonly name: string;
  readonly position?: Vec3;
  /** Each paint, with the forms that wear it. */
  readonly forms: readonly (readonly [Paint, ...BufferGeometry[]])[];
  readonly children?: readonly Part[];
  readonly motions?: readonly Motion[];
}

/** What a part does in one animation. The poses are spread evenly over its length. */
export interface Motion {
  readonly animation: string;
  readonly seconds: number;
  readonly path: "translation" | "scale" | "rotation";
  /** For a rotation: angles about x, y and z. */
  readonly poses: readonly Vec3[];
}

export interface Paint {
  readonly name: string;
  readonly color: string;
  readonly roughness: number;
  readonly metallic?: number;
  readonly glow?: string;
}

/** The .glb file of these parts. */
export async function writeModel(parts: readonly Part[]): Promise<Uint8Array> {
  const document = new Document();
  document.getRoot().getAsset().generator = "Modyard (npm run models)";
  const buffer = document.createBuffer();
  const materials = new Map<Paint, Material>();

  const materialOf = (paint: Paint): Material => {
    const material =
      materials.get(paint) ??
      document
        .createMaterial(paint.name)
        .setBaseColorFactor([...linear(paint.color), 1])
        .setEmissiveFactor(linear(paint.glow ?? "#000000"))
        .setRoughnessFactor(paint.roughness)
        .setMetallicFactor(paint.metallic ?? 0);
    materials.set(paint, material);
    return material;
  };
  const accessor = (type: "SCALAR" | "VEC3" | "VEC4") => document.createAccessor().setBuffer(buffer).setType(type);
  const animate = (node: Node, { animation: name, seconds, path, poses }: Motion): void => {
    const times = Float32Array.from(poses, (_, index) => (seconds * index) / (poses.length - 1));
    const isTurn = path === "rotation";
    const values = poses.flatMap((pose) =>
      isTurn ? new Quaternion().setFromEuler(new Euler(...pose)).toArray() : pose,
    );
    const sampler = document
      .createAnimationSampler()
      .setInput(accessor("SCALAR").setArray(times))
      .setOutput(accessor(isTurn ? "VEC4" : "VEC3").setArray(Float32Array.from(values, round)));
    const begun = document
      .getRoot()
      .listAnimations()
      .find((each) => each.getName() === name);
    (begun ?? document.createAnimation(name))
      .addSampler(sampler)
      .addChannel(document.createAnimationChannel().setTargetNode(node).setTargetPath(path).setSampler(sampler));
  };
  const nodeOf = ({ name, position = [0, 0, 0], forms, children = [], motions = [] }: Part): Node => {
    const mesh = forms.length > 0 ? document.createMesh(name) : null;
    for (const [paint, ...geometries] of forms) {
      const geometry = mergeGeometries(geometries.map((each) => mergeVertices(each.deleteAttribute("uv"))));
      geometry.normalizeNormals();
      const vectors = (key: string) =>
        accessor("VEC3").setArray(Float32Array.from(geometry.getAttribute(key).array, round));
      mesh?.addPrimitive(
        document
          .createPrimitive()
          .setAttribute("POSITION", vectors("position"))
          .setAttribute("NORMAL", vectors("normal"))
          .setIndices(accessor("SCALAR").setArray(Uint16Array.from(geometry.index?.array ?? [])))
          .setMaterial(materialOf(paint)),
      );
    }
    const node = document
      .createNode(name)
      .setTranslation([...position])
      .setMesh(mesh);
    for (const child of children) node.addChild(nodeOf(child));
    for (const motion of motions) animate(node, motion);
    return node;
  };

  const scene = document.createScene();
  for (const part of parts) scene.addChild(nodeOf(part));
  document.getRoot().setDefaultScene(scene);
  return new WebIO().writeBinary(document);
}

/** A box by its size and centre, with its edges cut off by `bevel` so that they catch the light. */
export function block(size: Vec3, centre: Vec3, bevel = 0): BufferGeometry {
  if (bevel === 0) return new BoxGeometry(...size).translate(...centre);
  const points = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) =>
    [0, 1, 2].map((face) =>
      new Vector3().fromArray(
        size.map((side, axis) => (side / 2 - (axis === face ? 0 : bevel)) * ((corner >> axis) & 1 ? 1 : -1)),
      ),
    ),
  );
  return new ConvexGeometry(points).translate(...centre);
}

/** A smooth form turned about the y axis, from its outline as [radius, y], bottom first. */
export function turned(outline: readonly (readonly [number, number])[], sides: number): BufferGeometry {
  return new LatheGeometry(
    outline.map((point) => new Vector2(...point)),
    sides,
  );
}

/** A post or a cone with flat sides, from the height `bottom` up to `top`. */
export function post(
  radii: readonly [bottom: number, top: number],
  bottom: number,
  top: number,
  sides = 8,
): BufferGeometry {
  return faceted(new CylinderGeometry(radii[1], radii[0], top - bottom, sides).translate(0, (bottom + top) / 2, 0));
}

/** `count` forms, each turned a step further about the y axis. */
export function around(count: number, make: (index: number) => BufferGeometry): BufferGeometry[] {
  return Array.from({ length: count }, (_, index) => make(index).rotateY((index * 2 * Math.PI) / count));
}

export function matte(name: string, color: string): Paint {
  return { name, color, roughness: 0.85 };
}

/** The same form with flat faces. */
export function faceted(geometry: BufferGeometry): BufferGeometry {
  const flat = geometry.index ? geometry.toNonIndexed() : geometry;
  const corner = (at: number) => new Vector3().fromBufferAttribute(flat.getAttribute("position"), at);
  const corners: Vector3[] = [];
  for (let at = 0; at < flat.getAttribute("position").count; at += 3) {
    const [a, b, c] = [corner(at), corner(at + 1), corner(at + 2)];
    // A face with no area, as at the poles of a turned form, has no normal.
    if (b.clone().sub(a).cross(c.clone().sub(a)).lengthSq() > 0) corners.push(a, b, c);
  }
  const kept = flat.deleteAttribute("position").deleteAttribute("normal").setFromPoints(corners);
  kept.computeVertexNormals();
  return kept;
}

function linear(color: string): [number, number, number] {
  const { r, g, b } = new Color(color);
  return [round(r), round(g), round(b)];
}

/** Engines differ in the last digits of a sine; the files must not. */
function round(value: number): number {
  return Math.round(value * 1e4) / 1e4 + 0;
}
