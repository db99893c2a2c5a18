import { Matrix4, type Object3D, PointLight, Vector3 } from "three";
import { ONE } from "../../../sdk/vectors.ts";
import type { Pose } from "../../peer/interpolation.ts";
import type { ViewLight } from "../content/build-view.ts";
import { writeMatrix } from "./drawing.ts";

interface LightSource {
  readonly pose: Pose;
  readonly appearance: { readonly lights?: readonly ViewLight[] };
}

/** The brightness of a light whose intensity is 1. */
const CANDELA = 14;
const FURTHEST_METRES = 60;
/** A light fades over this distance as another comes to take its place. */
const FADE_METRES = 4;

/** Each real light costs every pixel, so a few of them stand for whichever of a map's lights are nearest. */
export class NearLights {
  readonly #parent: Object3D;
  readonly #lamps: readonly PointLight[];

  constructor(parent: Object3D, count: number) {
    this.#parent = parent;
    this.#lamps = Array.from({ length: count }, () => new PointLight());
  }

  /** How many are lit. */
  get shining(): number {
    return this.#lamps.filter(({ parent, intensity }) => parent && intensity > 0).length;
  }

  update(sources: Iterable<LightSource>, eye: Vector3): void {
    const near: { light: ViewLight; at: Vector3; distance: number }[] = [];
    const matrix = new Matrix4();
    for (const { pose, appearance } of sources) {
      writeMatrix(matrix.elements, 0, pose, ONE);
      for (const light of appearance.lights ?? []) {
        const at = new Vector3(...light.offset).applyMatrix4(matrix);
        const distance = at.distanceTo(eye);
        if (distance < FURTHEST_METRES) near.push({ light, at, distance });
      }
    }
    near.sort((a, b) => a.distance - b.distance);
    const edge = near[this.#lamps.length]?.distance ?? FURTHEST_METRES;
    for (const [index, lamp] of this.#lamps.entries()) {
      const { light, at, distance = edge } = near[index] ?? {};
      lamp.intensity = (light?.intensity ?? 0) * CANDELA * Math.min(1, (edge - distance) / FADE_METRES);
      if (!light || !at) continue;
      // Changing the number of lights recompiles every shader, so all are added at the first need, and stay.
      if (!lamp.parent) this.#parent.add(...this.#lamps);
      lamp.position.copy(at);
      lamp.color.set(light.color.slice(0, 7));
      lamp.distance = light.range;
    }
  }
}
