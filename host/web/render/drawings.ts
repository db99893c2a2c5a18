import type { Object3D } from "three";
import { getOrCreate } from "../../formats/multimap.ts";
import type { MirroredEntity } from "../../peer/read-fields.ts";
import type { Appearance, Model } from "../content/model.ts";
import { Batch } from "./batch.ts";
import type { Drawing } from "./drawing.ts";
import { ModelClone } from "./model-clone.ts";
import { alphaOf, rgbOf, tinted } from "./tint.ts";

/** Clones are culled and sorted by depth, and a batch is not; so a model's first few instances are clones. */
const CLONES_BEFORE_BATCHING = 8;
const WHITE = "#ffffff";

/** Decides how each instance is drawn, and owns the batches. */
export class Drawings {
  readonly #parent: Object3D;
  /** For each model, by its tint: white with an alpha, or "" for the materials' own colours. */
  readonly #batches = new Map<Model, Map<string, Batch>>();
  readonly #clones = new WeakMap<Model, number>();

  constructor(parent: Object3D) {
    this.#parent = parent;
  }

  create(entity: MirroredEntity, appearance: Appearance, color: string | null, isBody: boolean): Drawing {
    const { model } = appearance;
    const opaqueShape = appearance.color !== null && alphaOf(color) === 1;
    const few = !opaqueShape && (this.#clones.get(model) ?? 0) < CLONES_BEFORE_BATCHING;
    const batch = few || isBody || needsClone(entity) ? null : this.#batch(model, color);
    if (batch) return batch.add(rgbOf(color ?? WHITE));
    const count = (change: number): void => void this.#clones.set(model, (this.#clones.get(model) ?? 0) + change);
    count(1);
    return new ModelClone(this.#parent, model, isBody, () => count(-1));
  }

  flush(): void {
    for (const batches of this.#batches.values()) for (const batch of batches.values()) batch.flush();
  }

  forget(model: Model): void {
    for (const batch of this.#batches.get(model)?.values() ?? []) batch.dispose();
    this.#batches.delete(model);
  }

  #batch(model: Model, color: string | null): Batch | null {
    const { pieces } = model;
    if (!pieces) return null;
    // Each alpha needs materials of its own, so they are rounded to 16 and a fading crowd stays a few batches.
    const tint = color ? WHITE + (Math.round(alphaOf(color) * 15) * 17).toString(16).padStart(2, "0") : "";
    const batches = getOrCreate(this.#batches, model, () => new Map());
    return getOrCreate(batches, tint, () => {
      const painted = pieces.map((piece) => (tint ? { ...piece, material: tinted(piece.material, tint) } : piece));
      return new Batch(this.#parent, painted);
    });
  }
}

export function needsClone({ parts, animation, scale }: MirroredEntity): boolean {
  const mirrored = scale[0] * scale[1] * scale[2] < 0;
  return parts.size > 0 || animation !== null || mirrored;
}
