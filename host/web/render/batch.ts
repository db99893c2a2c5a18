import { type Color, DynamicDrawUsage, InstancedBufferAttribute, InstancedMesh, type Object3D } from "three";
import type { ModelMesh } from "../content/model.ts";
import { type Drawing, writeMatrix } from "./drawing.ts";

const FIRST_CAPACITY = 64;

/** Any number of instances of one model, in one draw call for each of its meshes. */
export class Batch {
  readonly #parent: Object3D;
  readonly #pieces: readonly ModelMesh[];
  /** In the order of their rows, with no gaps. */
  readonly #slots: { row: number }[] = [];
  #meshes: InstancedMesh[] = [];
  #matrices = new InstancedBufferAttribute(new Float32Array(0), 16);
  #colors = new InstancedBufferAttribute(new Float32Array(0), 3);
  /** The rows to upload. */
  #first = Infinity;
  #last = -1;
  #recolored = false;

  constructor(parent: Object3D, pieces: readonly ModelMesh[]) {
    this.#parent = parent;
    this.#pieces = pieces;
  }

  /** `color` multiplies that of the materials. */
  add(color: Color): Drawing {
    const slot = { row: this.#slots.length };
    if (slot.row === this.#matrices.count) this.#grow();
    this.#slots.push(slot);
    this.#colors.setXYZ(slot.row, color.r, color.g, color.b);
    this.#recolored = true;
    return {
      place: (pose, size) => {
        writeMatrix(this.#matrices.array as Float32Array, slot.row * 16, pose, size);
        this.#touch(slot.row);
      },
      remove: () => this.#remove(slot.row),
    };
  }

  /** Call before each frame is drawn. */
  flush(): void {
    for (const mesh of this.#meshes) {
      mesh.count = this.#slots.length;
      mesh.visible = mesh.count > 0;
    }
    if (this.#last >= 0) {
      this.#matrices.addUpdateRange(this.#first * 16, (this.#last - this.#first + 1) * 16);
      this.#matrices.needsUpdate = true;
    }
    if (this.#recolored) this.#colors.needsUpdate = true;
    [this.#first, this.#last, this.#recolored] = [Infinity, -1, false];
  }

  dispose(): void {
    for (const mesh of this.#meshes) mesh.removeFromParent().dispose();
  }

  #remove(row: number): void {
    const last = this.#slots.pop();
    if (!last || last.row === row) return;
    this.#matrices.copyAt(row, this.#matrices, last.row);
    this.#colors.copyAt(row, this.#colors, last.row);
    last.row = row;
    this.#slots[row] = last;
    this.#touch(row);
    this.#recolored = true;
  }

  #touch(row: number): void {
    if (row < this.#first) this.#first = row;
    if (row > this.#last) this.#last = row;
  }

  #grow(): void {
    const capacity = Math.max(FIRST_CAPACITY, this.#matrices.count * 2);
    const larger = ({ array, itemSize }: InstancedBufferAttribute): InstancedBufferAttribute => {
      const numbers = new Float32Array(capacity * itemSize);
      numbers.set(array);
      return new InstancedBufferAttribute(numbers, itemSize).setUsage(DynamicDrawUsage);
    };
    this.dispose();
    this.#matrices = larger(this.#matrices);
    this.#colors = larger(this.#colors);
    this.#meshes = this.#pieces.map(({ geometry, material }) => {
      const mesh = new InstancedMesh(geometry, material, 0);
      mesh.instanceMatrix = this.#matrices;
      mesh.instanceColor = this.#colors;
      // Culling would need new bounds whenever one instance moved.
      mesh.frustumCulled = false;
      mesh.castShadow = !material.transparent;
      mesh.receiveShadow = true;
      this.#parent.add(mesh);
      return mesh;
    });
  }
}
