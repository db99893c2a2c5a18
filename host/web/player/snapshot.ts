import { familyName } from "../../content/props.ts";
import { ModelClone } from "../render/model-clone.ts";
import type { Game } from "./game.ts";

/** The result of `modyard.snapshot()` in the page: plain data for browser tests and the console. */
export function snapshotOf(game: Game): object {
  const { mirror, walker, entityRenderer, controls } = game;
  const { calls, triangles, frame } = game.stage.renderer.info.render;
  const { camera } = game.stage;
  return {
    playing: game.playing,
    predicting: walker.prediction !== null,
    playerId: game.playerId,
    epoch: mirror.world?.epoch,
    tick: mirror.tick,
    position: [...game.feet],
    ...controls.aim,
    camera: { mode: mirror.camera.mode, position: camera.position.toArray(), fov: camera.fov },
    volume: game.sounds.volume,
    focus: mirror.own?.focus ?? 0,
    players: [...mirror.players.values()].map(({ name }) => name),
    entities: [...entityRenderer.all.values()].map(({ entity, pose, drawing, color }) => ({
      uid: entity.uid,
      archetype: familyName(entity.archetype),
      position: pose.slice(0, 3),
      color,
      drawn: drawing !== null,
      ...(drawing instanceof ModelClone && drawing.body && { animation: drawing.body.playing }),
    })),
    programs: game.stage.renderer.info.programs?.length,
    pops: game.despawnEffects.count,
    sounds: game.sounds.played,
    loops: game.sounds.looping,
    frame,
    chunksWaiting: game.stage.landscape.terrain?.waiting ?? null,
    ...Object.assign({}, ...game.layers.map((layer) => layer.snapshot?.())),
    geometries: game.stage.renderer.info.memory.geometries,
    drawCalls: calls,
    triangles,
    textures: game.stage.renderer.info.memory.textures,
  };
}
