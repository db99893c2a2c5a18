import { importPeer } from "../suite/measure.ts";
import { planMovers } from "../suite/scene.ts";
import { keepInStep } from "./host-side.ts";
import { LUA_STEER, luaConstants } from "./lua.ts";

/** No method and no vector: an interpreter pays for each. */
const FLAT_STEP = `local at = index * 3
  local x, y, z = all[at - 2] + mover.vx * DT, all[at - 1] + mover.vy * DT, all[at] + mover.vz * DT
  ${LUA_STEER}
  all[at - 2], all[at - 1], all[at] = x, y, z`;

const ENTITY_STEP = `local position = mover.entity:get_position()
  local x, y, z = position[1] + mover.vx * DT, position[2] + mover.vy * DT, position[3] + mover.vz * DT
  ${LUA_STEER}
  mover.entity:set_position({ x, y, z })`;

const program = (movers: number, flat: boolean) => `${luaConstants(movers)}
local positions, movers, Entity = {}, {}, {}
Entity.__index = Entity
function Entity:get_position() local at = self.at return { positions[at - 2], positions[at - 1], positions[at] } end
function Entity:set_position(to) local at = self.at positions[at - 2], positions[at - 1], positions[at] = to[1], to[2], to[3] end
for index, plan in ipairs({ ${planMovers(movers).map((plan) => `{${plan}}`)} }) do
  for axis = 1, 3 do positions[#positions + 1] = plan[axis] + 0.0 end
  movers[index] = { entity = setmetatable({ at = index * 3 }, Entity), vx = plan[4], vy = plan[5], vz = plan[6], cos = plan[7], sin = plan[8] }
end
local format = string.rep("d", #positions)
function tick()
  local all, list = positions, movers
  for index = 1, #list do
    local mover = list[index]
    ${flat ? FLAT_STEP : ENTITY_STEP}
  end
  return string.pack(format, table.unpack(all))
end`;

/** One call a tick. The positions leave as one packed string, read in place: wasmoon's own conversions are far slower. */
export async function measure({ flat, ...work }) {
  const { LuaFactory } = await importPeer("wasmoon");
  const engine = await new LuaFactory().createEngine();
  engine.doStringSync(program(work.movers, flat));
  const { lua, address } = engine.global;
  const written = new Float64Array(work.movers * 3);
  const bytes = new Uint8Array(written.buffer);
  return keepInStep(work, (accept) => {
    lua.lua_getglobal(address, "tick");
    lua.lua_callk(address, 0, 1, 0, null);
    const at = lua.module._lua_tolstring(address, -1, 0);
    bytes.set(lua.module.HEAPU8.subarray(at, at + bytes.length));
    accept(written);
    lua.lua_settop(address, -2);
  });
}
