import { setTimeout as delay } from "node:timers/promises";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { CHARACTER } from "../physics/character-size.ts";
import type { NodePeer } from "./node-peer.ts";

const ARRIVED_METRES = 0.1;
/** The player slows down so that the remaining distance takes this long, since the host gets each move late. */
const BRAKING_SECONDS = 0.25;
const LOOK_EVERY_MS = 25;
/** The player counts as blocked once the host has applied this many moves without progress. */
const STUCK_MOVES = 12;

/** Walks to a point in a straight line, in real time. False if the player is blocked or gone, or `signal` aborts. */
export async function walkTo(peer: NodePeer, [x, , z]: Vec3, signal: AbortSignal): Promise<boolean> {
  const wayLeft = (): Vec3 => vec.sub([x, peer.position[1], z], peer.position);

  /** Resolves once the host has applied the move, or the world was restored, which loses the move. */
  async function move(alongX: number, alongZ: number): Promise<void> {
    const { mirror } = peer;
    const { world } = mirror;
    const sequence = peer.walk(alongX, alongZ);
    do await delay(LOOK_EVERY_MS);
    while (peer.isJoined && !signal.aborted && mirror.world === world && (mirror.own?.sequence ?? 0) < sequence);
  }

  let nearest = Infinity;
  for (let stuck = 0; peer.isJoined && !signal.aborted; ) {
    const way = wayLeft();
    const distance = vec.length(way);
    if (distance < ARRIVED_METRES || stuck >= STUCK_MOVES) {
      await move(0, 0);
      if (vec.length(wayLeft()) < ARRIVED_METRES) return true;
      if (stuck >= STUCK_MOVES) return false;
      continue;
    }
    const braking = CHARACTER.walkSpeed * (peer.mirror.own?.speed ?? 1) * BRAKING_SECONDS;
    const [alongX, , alongZ] = vec.scale(way, 1 / Math.max(braking, distance));
    peer.aim = { yaw: Math.atan2(alongX, alongZ), pitch: 0 };
    await move(alongX, alongZ);
    stuck = distance < nearest - 0.005 ? 0 : stuck + 1;
    nearest = Math.min(nearest, distance);
  }
  return false;
}
