import type { Rgba } from "../../content/content.ts";
import { FLAT_GROUND } from "../../content/ground/ground.ts";
import { LevelGround } from "../../content/ground/level-ground.ts";
import { SceneGround } from "../../content/ground/scene-ground.ts";
import { type Ground, Terrain } from "../../content/ground/terrain.ts";
import type { WantedFile } from "../../peer/download.ts";
import { type GroundListing, unpackTerrain } from "../../wire/map-listing.ts";
import type { BrowserStore } from "./browser-store.ts";
import { collisionSceneOf } from "./collision-scene.ts";
import type { Model } from "./model.ts";

/** The map's ground, ready to draw and to collide with. */
export type PageMap =
  | { readonly kind: "flat"; readonly ground: Ground; readonly color: Rgba }
  | { readonly kind: "terrain"; readonly ground: Terrain; readonly key?: string }
  | { readonly kind: "levels"; readonly ground: LevelGround }
  | { readonly kind: "scene"; readonly ground: Ground; readonly model: Model };

export const PLAIN_MAP: PageMap = { kind: "flat", ground: FLAT_GROUND, color: 0x5a9e4bff };

export function filesOfGround(listing: GroundListing): WantedFile[] {
  return listing.kind === "terrain" ? [{ name: "The map's terrain", hash: listing.hash, size: listing.size }] : [];
}

/** Returns `previous` itself when the ground is the same, so that a reload meshes nothing again. */
export async function loadPageMap(
  listing: GroundListing,
  store: BrowserStore,
  scenes: readonly (Model | undefined)[],
  previous: PageMap,
): Promise<PageMap> {
  if (listing.kind === "flat") return { ...listing, ground: FLAT_GROUND };
  if (listing.kind === "levels") return { kind: "levels", ground: new LevelGround(listing) };
  if (listing.kind === "terrain") {
    const key = JSON.stringify(listing);
    if (previous.kind === "terrain" && previous.key === key) return previous;
    const packed = new Uint8Array(await store.get(listing.hash).arrayBuffer());
    return { kind: "terrain", ground: new Terrain(unpackTerrain(listing, packed)), key };
  }
  const model = scenes[listing.scene];
  // The player has been told that it cannot be drawn.
  if (!model) return PLAIN_MAP;
  if (previous.kind === "scene" && previous.model === model) return previous;
  return { kind: "scene", model, ground: new SceneGround(await collisionSceneOf(model)) };
}
