import type { Layer, LayerContext } from "../../page/layer.ts";
import { PeerLevels } from "../../peer/peer-levels.ts";
import { LevelsRenderer } from "./page/levels-renderer.ts";

/** Fetches the levels that the host says are in view, draws them, and gives prediction their ground. */
export function worldLayer({ scene, library, warn }: LayerContext): Layer {
  const renderer = new LevelsRenderer((hash) => library.file(hash));
  const levels = new PeerLevels({
    changed(id, level) {
      if (library.map.kind === "levels") library.map.ground.set(id, level?.terrain ?? null);
      renderer.set(id, level);
    },
    warn,
  });
  scene.add(renderer.group);
  return {
    reset() {
      const { map } = library;
      // Loaded levels stay visible until the host has said what to load in the new world.
      if (map.kind === "levels") for (const [id, { terrain }] of levels.loaded) map.ground.set(id, terrain);
      else levels.close();
    },
    notice(notice) {
      if (notice.type === "levels") levels.follow(library.host, notice);
    },
    frame: ({ x, z }, range) => renderer.update(x, z, range),
    snapshot: () => ({ levels: [...levels.loaded.keys()].sort(), levelsWaiting: levels.waiting + renderer.waiting }),
  };
}
