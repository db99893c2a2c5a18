import { DT, HIGH, LOW, reachOf } from "../suite/scene.ts";

export const luaConstants = (movers: number) =>
  `local DT, LOW, HIGH, REACH = ${DT}, ${LOW}, ${HIGH}, ${reachOf(movers).toFixed(1)}`;

/** Changes x, y and z, and the velocity in `mover`. */
export const LUA_STEER = `
  if y > HIGH then y, mover.vy = 2 * HIGH - y, -mover.vy elseif y < LOW then y, mover.vy = 2 * LOW - y, -mover.vy end
  if mover.sin == 0 then
    if x > REACH then x, mover.vx = 2 * REACH - x, -mover.vx elseif x < -REACH then x, mover.vx = -2 * REACH - x, -mover.vx end
    if z > REACH then z, mover.vz = 2 * REACH - z, -mover.vz elseif z < -REACH then z, mover.vz = -2 * REACH - z, -mover.vz end
  else
    local vx, vz, cos, sin = mover.vx, mover.vz, mover.cos, mover.sin
    mover.vx, mover.vz = vx * cos - vz * sin, vx * sin + vz * cos
  end`;
