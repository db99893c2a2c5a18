import {
  type AnimationClip,
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  InstancedMesh,
  Line,
  type Material,
  Mesh,
  type Object3D,
  Points,
  SkinnedMesh,
  Texture,
  Vector3,
} from "three";
import type { Vec3 } from "../../../sdk/vectors.ts";
import type { ViewLight } from "./build-view.ts";

/** How the instances of an archetype look until a script changes them. */
export interface Appearance {
  readonly model: Model;
  /** Shapes share models of unit size, so that all boxes are one draw call. */
  readonly size: Vec3;
  readonly color: string | null;
  readonly visible: boolean;
  readonly lights?: readonly ViewLight[];
}

export interface ModelMesh {
  readonly geometry: BufferGeometry;
  readonly material: Material;
}

type Drawable = Object3D & { geometry: BufferGeometry; material: Material };

/** Past this, a copy of the vertices costs more than instancing saves. */
const MAX_BAKED_VERTICES = 200_000;

/** Something to draw copies of. It owns its geometry, materials and textures. */
export class Model {
  /** Never drawn itself. */
  readonly template: Object3D;
  readonly clips: readonly AnimationClip[];
  readonly bounds = new Box3();
  /** The colour of its largest mesh, for effects. */
  readonly color = new Color("#ffffff");
  #pieces: readonly ModelMesh[] | null | undefined;

  constructor(template: Object3D, clips: readonly AnimationClip[] = []) {
    this.template = template;
    this.clips = clips;
    template.updateMatrixWorld(true);
    this.bounds.setFromObject(template, true);
    if (this.bounds.isEmpty()) this.bounds.expandByPoint(new Vector3());
    let largest = 0;
    for (const object of drawablesIn(template)) {
      object.castShadow = object instanceof Mesh && !object.material.transparent;
      object.receiveShadow = true;
      // A skinned mesh's bounds fit only one pose, and an animation may leave them.
      if (object instanceof SkinnedMesh) object.frustumCulled = false;
      for (const texture of texturesOf(object.material)) texture.anisotropy = 4;
      object.geometry.computeBoundingSphere();
      const size = (object.geometry.boundingSphere?.radius ?? 0) * object.matrixWorld.getMaxScaleOnAxis();
      if (size > largest) this.color.copy(colorOf(object.material) ?? this.color);
      largest = Math.max(largest, size);
    }
  }

  /** Its visible meshes in its own space, for instancing; null when it cannot be drawn so. */
  get pieces(): readonly ModelMesh[] | null {
    if (this.#pieces !== undefined) return this.#pieces;
    const objects: Drawable[] = [];
    this.template.traverseVisible((object) => isDrawable(object) && objects.push(object));
    const vertices = objects.reduce((sum, { geometry }) => sum + (geometry.attributes.position?.count ?? 0), 0);
    const fits = vertices <= MAX_BAKED_VERTICES && objects.every(isRigidMesh);
    this.#pieces = fits ? objects.map((object) => ({ geometry: bake(object), material: object.material })) : null;
    return this.#pieces;
  }

  dispose(): void {
    for (const { geometry, material } of [...drawablesIn(this.template), ...(this.#pieces ?? [])]) {
      geometry.dispose();
      material.dispose();
      for (const texture of texturesOf(material)) texture.dispose();
    }
  }
}

export function isDrawable(object: Object3D): object is Drawable {
  return object instanceof Mesh || object instanceof Line || object instanceof Points;
}

export function drawablesIn(root: Object3D): Drawable[] {
  const found: Drawable[] = [];
  root.traverse((object) => isDrawable(object) && found.push(object));
  return found;
}

export function colorOf(material: Material): Color | null {
  return "color" in material && material.color instanceof Color ? material.color : null;
}

export function texturesOf(material: Material): Texture[] {
  return Object.values(material).filter((value) => value instanceof Texture);
}

function isRigidMesh(object: Drawable): boolean {
  const special = object instanceof SkinnedMesh || object instanceof InstancedMesh;
  return (
    object instanceof Mesh && !special && !object.morphTargetInfluences && "position" in object.geometry.attributes
  );
}

function bake({ geometry, matrixWorld }: Drawable): BufferGeometry {
  const baked = new BufferGeometry();
  for (const [name, source] of Object.entries(geometry.attributes)) {
    // Floats, because quantised numbers have no room for a transform.
    const { count, itemSize } = source;
    const floats = Float32Array.from({ length: count * itemSize }, (_, at) =>
      source.getComponent(Math.floor(at / itemSize), at % itemSize),
    );
    baked.setAttribute(name, new BufferAttribute(floats, itemSize));
  }
  const corners = Array.from(geometry.index?.array ?? Array(baked.getAttribute("position").count).keys());
  // A mirroring transform reverses the triangles' winding.
  if (matrixWorld.determinant() < 0) corners.reverse();
  return baked.setIndex(corners).applyMatrix4(matrixWorld);
}
