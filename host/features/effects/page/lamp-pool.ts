import { Color, MathUtils, Vector3 } from "three";
import type { Light } from "../../../../sdk/effect-settings.ts";
import type { Lamp } from "../../../page/lighting.ts";
import { inWorld, type Source } from "./sources.ts";

export type PoolLight = Light & { readonly isMapLamp?: true };

/** The time constants with which a lamp brightens and dims. They soften a light that a mod flashes. */
const EASE_SECONDS = { up: 0.06, down: 0.15 } as const;
/** A lamp that is this close to its target has arrived, as a share of its brightness. */
const SETTLED = 0.02;
const BLACK = new Color(0, 0, 0);

/** The lamps that are drawn. One that is no longer wanted fades out before another takes its place. */
export class LampPool {
  readonly #lit = new Map<string, { readonly lamp: Lamp; source: Source<PoolLight> }>();

  get lamps(): Lamp[] {
    return [...this.#lit.values()].map(({ lamp }) => lamp);
  }

  /** Returns whether a lamp's light has changed. One that moves does so with its entity, which is redrawn anyway. */
  update(wanted: readonly Source<PoolLight>[], size: number, seconds: number): boolean {
    let hasChanged = false;
    for (const source of wanted) {
      const lit = this.#lit.get(source.key);
      hasChanged ||= lit?.source !== source;
      if (lit) lit.source = source;
      else if (this.#lit.size < size) this.#lit.set(source.key, { lamp: darkLamp(source.value), source });
    }
    for (const [key, { lamp, source }] of this.#lit) {
      const { kind, color, intensity, range, angle } = source.value;
      const { position, direction } = inWorld(source.pose, source.value);
      lamp.position.set(...position);
      lamp.direction.set(...direction);
      lamp.range = range;
      lamp.coneCosine = kind === "spot" ? Math.cos(MathUtils.degToRad(angle / 2)) : -1;

      const target = wanted.includes(source) ? new Color(color.slice(0, 7)).multiplyScalar(intensity) : BLACK;
      if (target !== BLACK && lamp.color.equals(target)) continue;
      hasChanged = true;
      const ease = Math.max(...target) > Math.max(...lamp.color) ? EASE_SECONDS.up : EASE_SECONDS.down;
      const { r, g, b } = lamp.color.lerp(target, 1 - Math.exp(-seconds / ease));
      if (Math.hypot(r - target.r, g - target.g, b - target.b) > SETTLED * intensity) continue;
      lamp.color.copy(target);
      if (target === BLACK) this.#lit.delete(key);
    }
    return hasChanged;
  }
}

function darkLamp({ isMapLamp }: PoolLight): Lamp {
  const placed = { position: new Vector3(), direction: new Vector3(), range: 0, coneCosine: -1 };
  return { ...placed, color: BLACK.clone(), isMapLamp: isMapLamp === true };
}
