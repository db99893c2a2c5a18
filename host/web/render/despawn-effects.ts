import { Color, MeshBasicMaterial, type Object3D, Quaternion, TetrahedronGeometry, Vector3 } from "three";
import { ONE } from "../../../sdk/vectors.ts";
import { Batch } from "./batch.ts";
import type { Drawing } from "./drawing.ts";
import { type DrawnEntity, worldBoundsOf } from "./entity-renderer.ts";
import { rgbOf } from "./tint.ts";

const SHARDS = { each: 28, most: 600, seconds: 0.9 } as const;
const SEEN_WITHIN_METRES = 80;

interface Shard {
  readonly drawing: Drawing;
  readonly from: Vector3;
  readonly velocity: Vector3;
  readonly axis: Vector3;
  readonly size: number;
  age: number;
}

/** The burst of shards that is shown when an entity despawns. */
export class DespawnEffects {
  /** How many bursts there have been. */
  count = 0;
  readonly #batch: Batch;
  readonly #shards = new Set<Shard>();

  constructor(parent: Object3D) {
    this.#batch = new Batch(parent, [{ geometry: new TetrahedronGeometry(), material: new MeshBasicMaterial() }]);
  }

  add(drawn: DrawnEntity, viewer: Vector3): void {
    if (this.#shards.size >= SHARDS.most) return;
    const { center, size } = worldBoundsOf(drawn);
    if (center.distanceTo(viewer) > SEEN_WITHIN_METRES) return;
    this.count++;
    const color = drawn.color ? rgbOf(drawn.color) : drawn.appearance.model.color;
    const scale = Math.min(2, Math.max(0.15, Math.cbrt(size.x * size.y * size.z)));
    for (let index = 0; index < SHARDS.each; index++) {
      const way = new Vector3().randomDirection();
      this.#shards.add({
        drawing: this.#batch.add(new Color("#ffffff").lerp(color, index % 5 === 0 ? 0.4 : 1)),
        from: way.clone().multiply(size).multiplyScalar(0.35).add(center),
        velocity: way.multiplyScalar((2 + 3 * Math.random()) * Math.sqrt(scale)),
        axis: new Vector3().randomDirection(),
        size: scale * (0.04 + 0.05 * Math.random()),
        age: 0,
      });
    }
  }

  /** Returns whether anything has changed. */
  advance(seconds: number): boolean {
    if (this.#shards.size === 0) return false;
    const turn = new Quaternion();
    for (const shard of this.#shards) {
      const { drawing, from, velocity, axis, age } = shard;
      shard.age += seconds;
      if (age >= SHARDS.seconds) {
        drawing.remove();
        this.#shards.delete(shard);
        continue;
      }
      // Air slows them quickly, and then they flutter down.
      const { x, y, z } = from.clone().addScaledVector(velocity, (1 - Math.exp(-4 * age)) / 4);
      const size = shard.size * (1 - (age / SHARDS.seconds) ** 3);
      turn.setFromAxisAngle(axis, age * 12);
      drawing.place([x, y - 1.2 * age * age, z, turn.x, turn.y, turn.z, turn.w, size, size * 0.4, size], ONE);
    }
    this.#batch.flush();
    return true;
  }
}
