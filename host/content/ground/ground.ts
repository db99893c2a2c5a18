import type { Scene } from "../../formats/gltf/scene.ts";
import type { MapGround } from "../content.ts";
import { LevelGround } from "./level-ground.ts";
import { SceneGround } from "./scene-ground.ts";
import { type Ground, Terrain } from "./terrain.ts";

export const FLAT_GROUND: Ground = { heightAt: () => 0, waterAt: () => null, blockAt: () => "greybox:grass" };

/** The `Ground` for any kind of map. `scenes` is indexed as `Content.scenes` is. */
export function groundOf(ground: MapGround, scenes: readonly Scene[]): Ground {
  if (ground.kind === "flat") return FLAT_GROUND;
  if (ground.kind === "levels") return new LevelGround(ground);
  return ground.kind === "terrain"
    ? new Terrain(ground.grid)
    : new SceneGround(scenes[ground.scene] as Scene).prepare();
}
