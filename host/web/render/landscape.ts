import { Color, Group, type IUniform, type Object3D, type Texture, type Vector3 } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { type PageMap, PLAIN_MAP } from "../content/page-map.ts";
import { buildGround, GROUND_PERIOD } from "./ground.ts";
import { TerrainRenderer } from "./terrain-renderer.ts";

/** Draws the ground of a map. A world of levels has a layer of its own. */
export class Landscape {
  readonly group = new Group();
  /** Null unless the map is made of cells. */
  terrain: TerrainRenderer | null = null;
  readonly #noise: Texture;
  readonly #seconds: IUniform<number>;
  readonly #color = new Color();
  readonly #flat: Object3D;
  #map = PLAIN_MAP;

  constructor(noise: Texture, seconds: IUniform<number>) {
    this.#noise = noise;
    this.#seconds = seconds;
    this.#flat = buildGround(noise, this.#color);
    this.#draw(PLAIN_MAP);
  }

  show(map: PageMap): void {
    if (map !== this.#map) this.#draw(map);
  }

  /** Returns whether the picture has changed. */
  update(eye: Vector3, range: number): boolean {
    this.#flat.position.copy(eye).setY(0).divideScalar(GROUND_PERIOD).round().multiplyScalar(GROUND_PERIOD);
    return this.terrain?.update(eye.x, eye.z, range) ?? false;
  }

  isUnderwater({ x, y, z }: Vector3): boolean {
    return y < (this.#map.ground.waterAt(x, z) ?? -Infinity);
  }

  #draw(map: PageMap): void {
    this.#map = map;
    this.terrain?.dispose();
    this.terrain = map.kind === "terrain" ? new TerrainRenderer(map.ground, this.#noise, this.#seconds) : null;
    if (map.kind === "flat") this.#color.set(map.color >>> 8);
    if (map.kind === "levels") this.group.clear();
    else this.group.clear().add(map.kind === "scene" ? clone(map.model.template) : (this.terrain?.group ?? this.#flat));
  }
}
