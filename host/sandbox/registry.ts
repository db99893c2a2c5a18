import type { Content } from "../content/content.ts";
import { PartIndex } from "../formats/gltf/part-paths.ts";
import type { Scene } from "../formats/gltf/scene.ts";
import { addTo } from "../formats/multimap.ts";
import type { EntityTable } from "../world/entity-table.ts";

/** Finds archetypes by name, and their parts by path. */
export class Registry {
  readonly #content: Content;
  readonly #table: EntityTable;
  readonly #indices: ReadonlyMap<string, number>;
  readonly #extenders = new Map<number, number[]>();
  readonly #parts = new Map<Scene, PartIndex>();

  constructor(content: Content, table: EntityTable) {
    this.#content = content;
    this.#table = table;
    this.#indices = new Map(content.archetypes.map(({ name }, index) => [name, index]));
    for (const [index, { bases = [] }] of content.archetypes.entries())
      for (const base of bases) addTo(this.#extenders, base, index);
  }

  /** The archetypes that extend this one, directly or through others. */
  extendersOf(archetype: number): readonly number[] {
    return this.#extenders.get(archetype) ?? [];
  }

  indexOf(name: string): number | undefined {
    return this.#indices.get(name);
  }

  /** Undefined for a shape. */
  sceneOf(archetype: number): Scene | undefined {
    const form = this.#content.archetypes[archetype]?.form;
    return form?.kind === "scene" ? this.#content.scenes[form.scene]?.scene : undefined;
  }

  partsOf(archetype: number): PartIndex | undefined {
    const scene = this.sceneOf(archetype);
    if (scene && !this.#parts.has(scene)) this.#parts.set(scene, new PartIndex(scene));
    return scene && this.#parts.get(scene);
  }

  /** What events call the part at this node of the entity's scene. */
  partAt(slot: number, node: number): string {
    return this.partsOf(this.#table.archetypes[slot] as number)?.shortestPathOf(node) ?? "";
  }
}
