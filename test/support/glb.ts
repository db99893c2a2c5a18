import { BoxGeometry, Color, PlaneGeometry } from "three";

export interface GlbNode {
  name?: string;
  position?: readonly number[];
  rotation?: readonly number[];
  scale?: readonly number[];
  /** The full extents of a box centred on the node. */
  box?: readonly number[];
  /** Such as "#ff0000". */
  color?: string;
  children?: readonly GlbNode[];
}

/** A .glb file whose scene is these nodes. In the file they are numbered depth first. */
export function glbOf(nodes: readonly GlbNode[]) {
  const model = new Model();
  const add = ({ name, position, rotation, scale, box, color = "#cccccc", children }: GlbNode): number => {
    const index = model.add("nodes", { name, translation: position, rotation, scale });
    const node = model.json.nodes[index];
    if (box) {
      const { attributes, index: corners } = new BoxGeometry(...box);
      const pbrMetallicRoughness = { baseColorFactor: [...new Color(color).toArray(), 1], metallicFactor: 0 };
      node.mesh = model.mesh({
        attributes: {
          POSITION: model.accessor("VEC3", attributes.position.array),
          NORMAL: model.accessor("VEC3", attributes.normal.array),
        },
        indices: model.accessor("SCALAR", corners.array),
        material: model.add("materials", { pbrMetallicRoughness }),
      });
    }
    if (children?.length) node.children = children.map(add);
    return index;
  };
  model.json.scene = model.add("scenes", { nodes: nodes.map(add) });
  return model.glb();
}

/** A .glb file of one flat, square mesh with twice `cells` squared triangles. */
export function gridGlb(cells: number, metres: number) {
  const model = new Model();
  const { attributes, index } = new PlaneGeometry(metres, metres, cells, cells).rotateX(-Math.PI / 2);
  const mesh = model.mesh({
    attributes: { POSITION: model.accessor("VEC3", attributes.position.array) },
    indices: model.accessor("SCALAR", index.array),
  });
  model.json.scene = model.add("scenes", { nodes: [model.add("nodes", { name: "floor", mesh })] });
  return model.glb();
}

const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };
const COMPONENTS = { Int8Array: 5120, Uint8Array: 5121, Int16Array: 5122, Uint16Array: 5123, Uint32Array: 5125 };

/** A glTF file built by hand, for tests that need an odd or a broken one. */
export class Model {
  json = { asset: { version: "2.0" } };
  #data = Buffer.alloc(0);

  /** Appends to one of the file's lists, and gives the index. */
  add(list, entry) {
    this.json[list] ??= [];
    return this.json[list].push(entry) - 1;
  }

  view(array, more = {}) {
    const byteOffset = this.#data.length;
    this.#data = Buffer.concat([this.#data, padded(Buffer.from(array.buffer, array.byteOffset, array.byteLength), 0)]);
    return this.add("bufferViews", { buffer: 0, byteOffset, byteLength: array.byteLength, ...more });
  }

  /** `values` is a typed array, or plain numbers for floats. */
  accessor(type, values, more = {}) {
    const array = Array.isArray(values) ? new Float32Array(values) : values;
    const width = WIDTHS[type];
    const extreme = (pick) =>
      Array.from({ length: width }, (_, axis) =>
        array.filter((_, at) => at % width === axis).reduce((a, b) => pick(a, b)),
      );
    return this.add("accessors", {
      bufferView: this.view(array),
      componentType: COMPONENTS[array.constructor.name] ?? 5126,
      count: array.length / width,
      type,
      min: extreme(Math.min),
      max: extreme(Math.max),
      ...more,
    });
  }

  mesh(...primitives) {
    return this.add("meshes", { primitives });
  }

  bin() {
    return new Uint8Array(this.#data);
  }

  /** The text of a .gltf whose buffer is at `uri`. */
  gltf(uri = `data:application/octet-stream;base64,${this.#data.toString("base64")}`) {
    return JSON.stringify(this.#withBuffer(uri), null, 2);
  }

  glb() {
    const chunk = (type, data) => [words(data.length), Buffer.from(type), data];
    const body = Buffer.concat([
      ...chunk("JSON", padded(Buffer.from(JSON.stringify(this.#withBuffer(undefined))), " ")),
      ...(this.#data.length > 0 ? chunk("BIN\0", this.#data) : []),
    ]);
    return new Uint8Array(Buffer.concat([Buffer.from("glTF"), words(2, 12 + body.length), body]));
  }

  #withBuffer(uri) {
    if (this.#data.length === 0) return this.json;
    return { ...this.json, buffers: [{ uri, byteLength: this.#data.length }, ...(this.json.buffers ?? [])] };
  }
}

function words(...values) {
  return Buffer.from(new Uint32Array(values).buffer);
}

function padded(data, filler) {
  return Buffer.concat([data, Buffer.alloc(-data.length & 3, filler)]);
}
