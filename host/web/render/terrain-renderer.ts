import { BufferAttribute, BufferGeometry, Group, type IUniform, type Material, Mesh, type Texture } from "three";
import type { Terrain } from "../../content/ground/terrain.ts";
import {
  type CellArea,
  chunkArea,
  type Face,
  groundFaces,
  meshFaces,
  waterFaces,
} from "../../content/ground/terrain-faces.ts";
import { terrainMaterials } from "./terrain-materials.ts";
import { cellTextures } from "./terrain-textures.ts";

const CHUNK_METRES = 32;
/** Faces overlap by this many metres, or the sky would sparkle through where a long one meets two short ones. */
const OVERLAP = 0.001;
/** A frame may spend this long on meshing, or a third of the time since the last one where frames are slow anyway. */
const BUILD_MS = { least: 8, most: 400 } as const;

interface Chunk {
  readonly area: CellArea;
  readonly group: Group;
  readonly owned: readonly { dispose(): void }[];
  stale: boolean;
}

/** Draws a terrain and its water. Only the chunks in range are meshed, the nearest first. */
export class TerrainRenderer {
  readonly group = new Group();
  readonly terrain: Terrain;
  /** How many chunks in range were still to be meshed after the last `update`; before the first, one. */
  waiting = 1;
  readonly #side: number;
  readonly #uniforms: Record<string, IUniform>;
  readonly #chunks = new Map<number, Chunk>();
  #updatedAt = 0;

  /** `noise` is `noiseTexture()`, and `seconds` moves the water. */
  constructor(terrain: Terrain, noise: Texture, seconds: IUniform<number>) {
    const { cellSize, levelHeight } = terrain.grid;
    this.terrain = terrain;
    this.#side = Math.min(64, Math.max(16, Math.round(CHUNK_METRES / cellSize)));
    const values = { noise, cellSize, levelHeight, waterBase: terrain.waterYOf(0) };
    this.#uniforms = {
      seconds,
      ...Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
    };
  }

  /** Call in each frame, with the viewer's position and draw distance. Returns whether the image has changed. */
  update(x: number, z: number, range: number): boolean {
    const { columns, rows, cellSize } = this.terrain.grid;
    const metres = this.#side * cellSize;
    const wanted: { key: number; across: number; down: number; distance: number }[] = [];
    for (let down = 0; down * this.#side < rows; down++) {
      for (let across = 0; across * this.#side < columns; across++) {
        const dx = Math.max(0, Math.abs(this.terrain.xOf((across + 0.5) * this.#side) - x) - metres / 2);
        const dz = Math.max(0, Math.abs(this.terrain.zOf((down + 0.5) * this.#side) - z) - metres / 2);
        const [key, distance] = [down * columns + across, Math.sqrt(dx * dx + dz * dz)];
        const chunk = this.#chunks.get(key);
        if (distance <= range && (!chunk || chunk.stale)) wanted.push({ key, across, down, distance });
        else if (chunk && distance > range + 2 * metres) this.#remove(key);
      }
    }
    const now = performance.now();
    const deadline = now + Math.min(BUILD_MS.most, Math.max(BUILD_MS.least, (now - this.#updatedAt) / 3));
    this.waiting = wanted.length;
    for (const { key, across, down, distance } of wanted.sort((a, b) => a.distance - b.distance)) {
      if (distance > metres && this.waiting < wanted.length && performance.now() > deadline) break;
      this.#remove(key);
      this.#chunks.set(key, this.#build(chunkArea(this.terrain, this.#side, across, down)));
      this.waiting--;
    }
    this.#updatedAt = performance.now();
    return wanted.length > 0;
  }

  /** These cells of the grid have been changed. They are drawn anew from the next `update` on. */
  repaint({ column, row, endColumn, endRow }: CellArea): void {
    for (const chunk of this.#chunks.values()) {
      const { area } = chunk;
      // A cell's sides and shade depend on its neighbours.
      chunk.stale ||= column <= area.endColumn && endColumn >= area.column && row <= area.endRow && endRow >= area.row;
    }
  }

  dispose(): void {
    for (const key of this.#chunks.keys()) this.#remove(key);
    this.group.removeFromParent();
  }

  #build(area: CellArea): Chunk {
    const { terrain } = this;
    const textures = cellTextures(terrain, area);
    const materials = terrainMaterials({
      ...this.#uniforms,
      ground: { value: textures.ground },
      details: { value: textures.details },
    });
    const group = new Group();
    group.position.set(terrain.xOf(area.column), 0, terrain.zOf(area.row));
    const meshOf = (faces: Face[], material: Material, isGround: boolean): Mesh[] => {
      if (faces.length === 0) return [];
      const geometry = geometryOf(faces, area, isGround ? OVERLAP : 0).translate(
        -group.position.x,
        0,
        -group.position.z,
      );
      return [Object.assign(new Mesh(geometry, material), { castShadow: isGround, receiveShadow: true })];
    };
    const meshes = [
      ...meshOf(groundFaces(terrain, area), materials.ground, true),
      ...meshOf(waterFaces(terrain, area), materials.water, false),
    ];
    for (const mesh of meshes) group.add(mesh);
    this.group.add(group);
    const owned = [
      textures.ground,
      textures.details,
      materials.ground,
      materials.water,
      ...meshes.map((mesh) => mesh.geometry),
    ];
    return { area, group, owned, stale: false };
  }

  #remove(key: number): void {
    const chunk = this.#chunks.get(key);
    chunk?.group.removeFromParent();
    for (const owned of chunk?.owned ?? []) owned.dispose();
    this.#chunks.delete(key);
  }
}

function geometryOf(faces: readonly Face[], area: CellArea, overlap: number): BufferGeometry {
  const { positions, indices } = meshFaces(faces, overlap);
  const count = faces.length * 4;
  const [normals, spans, ends] = [new Int8Array(count * 3), new Uint8Array(count * 4), new Float32Array(count * 2)];
  for (const [index, { normal, min, max, column, row, endColumn, endRow }] of faces.entries()) {
    const span = [column - area.column, row - area.row, endColumn - area.column, endRow - area.row];
    for (let vertex = index * 4; vertex < index * 4 + 4; vertex++) {
      for (let axis = 0; axis < 3; axis++) normals[vertex * 3 + axis] = (normal[axis] as number) * 127;
      for (let part = 0; part < 4; part++) spans[vertex * 4 + part] = span[part] as number;
      ends[vertex * 2] = min[1];
      ends[vertex * 2 + 1] = max[1];
    }
  }
  return new BufferGeometry()
    .setIndex(new BufferAttribute(indices, 1))
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("normal", new BufferAttribute(normals, 3, true))
    .setAttribute("span", new BufferAttribute(spans, 4))
    .setAttribute("ends", new BufferAttribute(ends, 2));
}
