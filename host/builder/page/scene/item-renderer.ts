import { Box3, Box3Helper, Group, Matrix4, type Object3D, Quaternion, type Ray, Vector3 } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { ViewShape } from "../../../../sdk/map-objects/shapes.ts";
import type { ViewItem } from "../../../content/props.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { buildView } from "../../../web/content/build-view.ts";
import { Model } from "../../../web/content/model.ts";
import type { ItemLook, Preview } from "../../protocol.ts";
import type { Editor } from "../editor.ts";
import { facingOf, lengthOf, middleOf } from "../model/geometry.ts";
import { type Item, MARKER, pointOf, SPAWN } from "../model/items.ts";
import type { Scenes } from "./scenes.ts";

type View = readonly ViewItem[];

/** The nearest are drawn. */
const MOST_DRAWN = 1500;
const UP = new Vector3(0, 1, 0);
const STAND_IN: Omit<ItemLook, "view"> = { bounds: { min: [-0.4, 0, -0.4], max: [0.4, 1.8, 0.4] }, isCentred: false };
const STAND_INS: Readonly<Record<Item["group"], View>> = {
  spawns: [
    part({ kind: "capsule", radius: 0.3, length: 1.2 }, [0, 0.9, 0], SPAWN.icon.color),
    part({ kind: "box", size: [0.4, 0.14, 0.2] }, [0, 1.5, 0.24], "#0d131d"),
  ],
  markers: [
    part({ kind: "cylinder", radius: 0.03, height: 1.8 }, [0, 0.9, 0], "#ffffff"),
    part({ kind: "box", size: [0.03, 0.4, 0.6] }, [0, 1.6, 0.3], MARKER.icon.color),
  ],
  // For a prop that is not built yet, or has a fault.
  props: [part({ kind: "box", size: [0.6, 0.6, 0.6] }, [0, 0.3, 0], "#ff3fc880")],
};

/** Draws the items in 3D. Looks come from the loader and positions from the draft, so a drag has no delay. */
export class ItemRenderer {
  readonly group = new Group();
  views: Preview["views"] = [];
  readonly #editor: Editor;
  readonly #scenes: Scenes;
  readonly #outline = new Box3Helper(new Box3(), "#ffc53d");
  readonly #keys = new WeakMap<View, string>();
  /** Keyed by their views' JSON, which stays the same across previews. */
  #models = new Map<string, Model>();
  #drawn = new Map<string, { readonly holder: Object3D; readonly model: Model; readonly box: Box3 }>();

  constructor(editor: Editor, scenes: Scenes) {
    this.#editor = editor;
    this.#scenes = scenes;
  }

  update(target: Vector3, range: number): void {
    const { items, looks, selectedId } = this.#editor;
    const near = [...items.values()]
      .map((item) => {
        const [x, z] = middleOf(item);
        const reach = (lengthOf(item) + Math.hypot(...(item.size ?? []))) / 2;
        return { item, distance: Math.hypot(x - target.x, z - target.z) - reach };
      })
      .filter(({ distance }) => distance <= range)
      .sort((a, b) => a.distance - b.distance)
      .slice(0, MOST_DRAWN);
    const [earlier, earlierModels] = [this.#drawn, this.#models];
    [this.#drawn, this.#models] = [new Map(), new Map()];
    this.group.clear();
    this.#outline.removeFromParent();
    for (const { item } of near) {
      const look = looks.get(item.id);
      const model = this.#modelOf((look && this.views[look.view]) ?? STAND_INS[item.group], earlierModels);
      const old = earlier.get(item.id);
      const holder = old?.model === model ? old.holder : new Group().add(clone(model.template));
      const { bounds } = look ?? STAND_IN;
      const box = new Box3(new Vector3(...bounds.min), new Vector3(...bounds.max));
      this.#pose(holder, item, look ?? STAND_IN);
      this.#drawn.set(item.id, { holder, model, box });
      this.group.add(holder);
      if (item.id === selectedId) holder.add(Object.assign(this.#outline, { box }));
    }
    for (const [key, model] of earlierModels) if (!this.#models.has(key)) model.dispose();
  }

  /** The item whose bounds a ray meets first. */
  pick(ray: Ray): string | null {
    let [best, least]: [string | null, number] = [null, Infinity];
    for (const [id, { holder, box }] of this.#drawn) {
      const hit = ray.clone().applyMatrix4(new Matrix4().copy(holder.matrix).invert()).intersectBox(box, new Vector3());
      const distance = hit?.applyMatrix4(holder.matrix).distanceTo(ray.origin) ?? Infinity;
      if (distance < least) [best, least] = [id, distance];
    }
    return best;
  }

  #modelOf(view: View, earlier: ReadonlyMap<string, Model>): Model {
    const { models } = this.#scenes;
    if (!this.#keys.has(view)) this.#keys.set(view, JSON.stringify(view));
    // A view is built again when a scene that it waited for has arrived.
    const isWhole = view.every((item) => item.kind !== "scene" || models.has(item.hash));
    const key = isWhole ? (this.#keys.get(view) as string) : `${models.size} ${this.#keys.get(view)}`;
    const build = () => new Model(buildView(view, (hash) => models.get(hash)?.template));
    return getOrCreate(this.#models, key, () => earlier.get(key) ?? build());
  }

  #pose(holder: Object3D, item: Item, { bounds, isCentred }: Omit<ItemLook, "view">): void {
    const [x, z] = pointOf(item.position);
    const ground = (this.#editor.ground?.heightAt(x, z) ?? 0) - (isCentred ? bounds.min[1] * item.scale[1] : 0);
    holder.position.set(x, item.position.length === 3 ? (item.position[1] as number) : ground, z);
    holder.quaternion.copy(new Quaternion().setFromAxisAngle(UP, facingOf(item)));
    holder.scale.set(...item.scale);
  }
}

function part(shape: ViewShape, offset: Vec3, color: string): ViewItem {
  return { kind: "shape", shape, offset, rotation: [0, 0, 0, 1], scale: [1, 1, 1], color, glow: false };
}
