import { spawn, spawnSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Absent, summarize } from "../suite/measure.ts";
import { writeWorkshop } from "../suite/mods.ts";
import { DT, planMovers, Truth } from "../suite/scene.ts";
import { LUA_STEER, luaConstants } from "./lua.ts";

const STEPS_PER_SAMPLE = 60;
/** Its positions are 32-bit floats, and so drift. */
const DRIFT_METRES = 0.05;

// Entities last only in blocks that are both emerged and force-loaded. `os.clock` is the CPU time of all its threads.
const script = (movers: number, warm: number, ticks: number) => `${luaConstants(movers)}
local folder = minetest.get_worldpath()
local objects, samples, stepped, steps, sampled_at = {}, {}, 0, nil, nil

minetest.register_entity("bench:mover", {
  initial_properties = { physical = false, collide_with_objects = false, pointable = false, static_save = false },
  on_step = function(mover)
    local object = mover.object
    local position = object:get_pos()
    local x, y, z = position.x + mover.vx * DT, position.y + mover.vy * DT, position.z + mover.vz * DT
    ${LUA_STEER}
    position.x, position.y, position.z = x, y, z
    object:set_pos(position)
    stepped = stepped + 1
  end,
})

local function spawn()
  for index, plan in ipairs(minetest.parse_json(io.open(folder .. "/plans.json"):read("*a"))) do
    objects[index] = minetest.add_entity({ x = plan[1], y = plan[2], z = plan[3] }, "bench:mover")
    local mover = objects[index]:get_luaentity()
    mover.vx, mover.vy, mover.vz, mover.cos, mover.sin = plan[4], plan[5], plan[6], plan[7], plan[8]
  end
end

minetest.after(0, function()
  local edge = math.ceil((REACH + 24) / 16) * 16
  for x = -edge, edge, 16 do for z = -edge, edge, 16 do assert(minetest.forceload_block({ x = x, y = 0, z = z }, true)) end end
  minetest.emerge_area({ x = -edge, y = 0, z = -edge }, { x = edge, y = 15, z = edge }, function(_, _, left)
    if left == 0 then minetest.after(2.5, spawn) end
  end)
end)

minetest.register_globalstep(function()
  if stepped == 0 then return end
  steps = (steps or 0) + 1
  if steps >= ${warm} and (steps - ${warm}) % ${STEPS_PER_SAMPLE} == 0 then
    if sampled_at then samples[#samples + 1] = (os.clock() - sampled_at) * 1000 / ${STEPS_PER_SAMPLE} end
    sampled_at = os.clock()
  end
  if steps ~= ${warm + ticks} then return end
  local positions = {}
  for index, object in ipairs(objects) do positions[index] = object:get_pos() end
  local result = { samples = samples, stepped = stepped, positions = positions, jit = jit and jit.version }
  minetest.safe_file_write(folder .. "/result.json", minetest.write_json(result))
  minetest.request_shutdown()
end)`;

/** A game of one mod in an empty world, with no players, no collisions, and entities that are not saved. */
export async function measure({ movers, warm, ticks }) {
  const { result, release } = await runLuanti(script(movers, warm, ticks), planMovers(movers));
  const { samples, stepped, positions, jit } = result;
  const wanted = movers * (warm + ticks);
  if (stepped !== wanted) throw new Error(`Luanti stepped an entity ${stepped} times, not ${wanted}`);
  const points = positions.map((position) => position && [position.x, position.y, position.z]);
  new Truth(movers).at(warm + ticks).check((index) => points[index], DRIFT_METRES);
  return { cpuMs: summarize(samples), version: `${release}, ${jit ?? "without LuaJIT"}` };
}

/** Runs a mod on loopback. In the world's folder it finds plans.json, and must write result.json before it shuts down. */
export async function runLuanti(lua: string, plans: unknown) {
  const program = findServer();
  const settings = {
    ...{ bind_address: "127.0.0.1", port: await freePort(), ipv6_server: false, server_announce: false },
    ...{ mg_name: "singlenode", dedicated_server_step: DT, max_forceloaded_blocks: 100_000, debug_log_level: "" },
  };
  const folder = writeWorkshop({
    "server.conf": Object.entries(settings)
      .map(([key, value]) => `${key} = ${value}\n`)
      .join(""),
    "world/world.mt": "gameid = bench\nbackend = sqlite3\n",
    "world/plans.json": JSON.stringify(plans),
    "world/game/game.conf": "title = Bench\n",
    "world/game/mods/bench/mod.conf": "name = bench\n",
    "world/game/mods/bench/init.lua": lua,
  });
  const args = ["--config", join(folder, "server.conf"), "--world", join(folder, "world"), "--logfile", ""];
  const server = spawn(program, args, { env: { HOME: folder }, stdio: ["ignore", "ignore", "pipe"], timeout: 240_000 });
  process.on("exit", () => server.kill());
  let said = "";
  server.stderr.on("data", (text) => (said = (said + text).slice(-1000)));
  await once(server, "close");

  const file = join(folder, "world/result.json");
  if (!existsSync(file)) throw new Error(`Luanti ended early: ${said}`);
  const [release] = /\d[\d.]+/.exec(spawnSync(program, ["--version"], { encoding: "utf8" }).stdout) ?? [];
  return { result: JSON.parse(readFileSync(file, "utf8")), release };
}

function findServer() {
  const folders = [...process.env.PATH.split(delimiter), "/usr/games"];
  const paths = folders.flatMap((folder) => ["luantiserver", "minetestserver"].map((name) => join(folder, name)));
  const found = paths.find((path) => existsSync(path));
  if (!found) throw new Absent("apt-get install minetest-server");
  return found;
}

async function freePort() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  const { port } = socket.address();
  await once(socket.close(), "close");
  return port;
}
