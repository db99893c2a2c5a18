import { directionOf, type Vec3, vec } from "../../../../sdk/vectors.ts";
import type { Clearance } from "../../../physics/crosshair.ts";
import type { Aim } from "../../../wire/peer-messages.ts";

/** In metres: the room that the camera's near plane needs, to each side, above and below, and behind. */
const ROOM = { wide: 0.2, high: 0.15, behind: 0.15 } as const;
const RAYS = [[0, 0] as const, ...[-1, 1].flatMap((x) => [-1, 1].map((y) => [x, y] as const))];
/** The time constant with which the camera moves back out once a wall is past. */
const RELEASE_MS = 200;

/** Holds a camera behind a pivot. A solid pulls it in at once, and it eases back out. */
export class Boom {
  /** In metres. Infinite while nothing has held it back. */
  #limit = Infinity;

  reset(): void {
    this.#limit = Infinity;
  }

  /** The position of a camera that looks at `pivot` along `aim`, from at most `length` away. */
  place(pivot: Vec3, { yaw, pitch }: Aim, length: number, clearance: Clearance, elapsedMs: number): Vec3 {
    const back = vec.scale(directionOf(yaw, pitch), -1);
    const side: Vec3 = [Math.cos(yaw), 0, -Math.sin(yaw)];
    const up = vec.cross(side, back);
    let free = length + ROOM.behind;
    for (const [x, y] of RAYS) {
      const origin = vec.add(pivot, vec.add(vec.scale(side, x * ROOM.wide), vec.scale(up, y * ROOM.high)));
      free = clearance(origin, back, free);
    }
    free = Math.max(0, free - ROOM.behind);
    const held = free - Math.max(0, free - this.#limit) * Math.exp(-elapsedMs / RELEASE_MS);
    this.#limit = held < length - 0.01 ? held : Infinity;
    return vec.add(pivot, vec.scale(back, held));
  }
}
