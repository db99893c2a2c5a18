import { type CameraSetting, OWN_CAMERA } from "../../../sdk/camera-settings.ts";
import { type Vec3, vec } from "../../../sdk/vectors.ts";
import type { StateNotice } from "../../sandbox/context.ts";
import { type TickRate, tickRate } from "../../sandbox/rate.ts";
import { cameraPosition } from "../../world/camera-position.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import { COST } from "../../world/workload.ts";
import type { System, SystemContext } from "../system.ts";

/**
 * A view that moves has cells sent and levels loaded, so its travel is rationed: `metres` a second, where any longer
 * move counts as that many, with `burst` seconds' worth saved up. A move within `slack` of the last paid one is free.
 */
const TRAVEL = { metres: 100, burst: 4, slack: 4 } as const;

/** What is known of a player whose camera a mod has set. */
interface Tracked {
  /** What their peer has been told. */
  camera: CameraSetting;
  /** The mod that set it, which also pays for the news that it is given back. */
  mod: number;
  /** The view's position when it last paid for travel. */
  anchor: Vec3;
  readonly travel: TickRate;
}

/** Tells each peer of its camera, and keeps the player's view where that camera is. */
export function cameraSystem({ host }: SystemContext): System {
  const { world } = host;
  const { players } = world;
  const tracked = new Map<WorldPlayer, Tracked>();
  const notice: StateNotice = (player) => ({ type: "camera", camera: player.setting("camera") ?? OWN_CAMERA });

  function update(player: WorldPlayer): void {
    for (const [mod, camera] of player.settings.all("camera")) {
      world.workload.add(mod, COST.change);
      if (cameraPosition(world, player, camera) === undefined) players.set(player, mod, "camera", null);
    }
    const known = tracked.get(player) ?? {
      camera: OWN_CAMERA,
      mod: HOST,
      anchor: player.position,
      travel: tickRate(TRAVEL.metres, TRAVEL.metres * TRAVEL.burst),
    };
    tracked.set(player, known);
    const [mod, camera] = player.settings.latest("camera") ?? [known.mod, OWN_CAMERA];
    if (camera !== known.camera && JSON.stringify(camera) !== JSON.stringify(known.camera))
      host.context.notifier.stateChanged(player, mod, notice);
    [known.camera, known.mod] = [camera, mod];
    moveView(player, known, cameraPosition(world, player, camera) ?? null);
    if (camera === OWN_CAMERA) players.withCameras.delete(player);
  }

  /** The way back to the body is always free, so that no mod can leave a player blind. */
  function moveView(player: WorldPlayer, known: Tracked, place: Vec3 | null): void {
    if (player.remoteView === null) known.anchor = player.position;
    const metres = place ? vec.distance(place, known.anchor) : 0;
    if (place && metres > TRAVEL.slack) {
      if (!known.travel(world.tick, Math.min(metres, TRAVEL.metres))) return;
      known.anchor = place;
    }
    if (place) player.viewPayer = known.mod;
    // Levels are scanned again whenever this is another array.
    if (!place || !player.remoteView || vec.distance(place, player.remoteView) > 0) player.remoteView = place;
  }

  function updateAll(): void {
    for (const player of players.withCameras) update(player);
  }

  return {
    start: updateAll,
    peerReset(player) {
      const [mod] = player.settings.latest("camera") ?? [];
      if (mod !== undefined) host.context.notifier.stateChanged(player, mod, notice);
    },
    playerLeft(player) {
      tracked.delete(player);
      players.withCameras.delete(player);
    },
    collectChanges: updateAll,
  };
}
