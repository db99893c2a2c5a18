import { CAMERA_OFFSET, type CameraSetting } from "../../sdk/camera-settings.ts";
import { rotationOfYaw, type Vec3, vec, yawOf } from "../../sdk/vectors.ts";
import type { WorldPlayer } from "./player.ts";
import type { World } from "./world.ts";

/** Null for a camera at the player's body, and undefined for one whose target is gone or is hidden from them. */
export function cameraPosition(
  { table, players }: World,
  player: WorldPlayer,
  camera: CameraSetting,
): Vec3 | null | undefined {
  if (camera.mode === "fixed") return camera.position;
  if (camera.mode !== "follow" || camera.target === player.id) return null;
  const { target, offset = CAMERA_OFFSET.usual } = camera;
  const slot = typeof target === "number" ? table.liveSlotOf(target) : players.byId(target)?.entity;
  if (slot === undefined || slot < 0 || table.read(slot).audience?.includes(player.id) === false) return undefined;
  return vec.add(table.position(slot), vec.rotate(offset, rotationOfYaw(yawOf(table.rotation(slot)))));
}

/** This counts a camera that was set earlier in this tick. `player.viewpoint` follows only at the tick's end, or later. */
export function distanceFromCamera(world: World, player: WorldPlayer, point: Vec3): number {
  const camera = player.setting("camera");
  return vec.distance(point, (camera && cameraPosition(world, player, camera)) ?? player.position);
}
