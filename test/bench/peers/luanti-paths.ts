import { summarize } from "../suite/measure.ts";
import { planMaze, planTrips } from "../suite/town.ts";
import { runLuanti } from "./luanti.ts";

const script = (side: number, rounds: number) => `
local folder = minetest.get_worldpath()
local plans = minetest.parse_json(io.open(folder .. "/plans.json"):read("*a"))
minetest.register_node("bench:stone", {})

local function run()
  for z, row in ipairs(plans.maze) do for x, wall in ipairs(row) do for y = 0, wall * 3 do
    minetest.set_node({ x = x - 1, y = y, z = z - 1 }, { name = "bench:stone" })
  end end end
  local samples = {}
  for _, algorithm in ipairs({ "A*_noprefetch", "A*" }) do
    samples[algorithm] = {}
    for round = 1, ${rounds} do
      local began = os.clock()
      for _, trip in ipairs(plans.trips) do
        local from, to = { x = trip[1], y = 1, z = trip[2] }, { x = trip[3], y = 1, z = trip[4] }
        local path = minetest.find_path(from, to, trip[6], 0, 0, algorithm)
        assert(path and #path == trip[5] + 1, "a way has the wrong length")
      end
      samples[algorithm][round] = (os.clock() - began) * 1000 / #plans.trips
    end
  end
  minetest.safe_file_write(folder .. "/result.json", minetest.write_json(samples))
  minetest.request_shutdown()
end

minetest.after(0, function()
  minetest.emerge_area({ x = 0, y = 0, z = 0 }, { x = ${side}, y = 15, z = ${side} }, function(_, _, left)
    if left == 0 then minetest.after(0, run) end
  end)
end)`;

/** The faster of Luanti's two A* searches. Each is told to look no further than the maze's edge. */
export async function measure({ side, trips: count, rounds }) {
  const maze = planMaze(side);
  const trips = planTrips(maze, count).map((trip) => {
    const [a, b, c, d] = trip;
    return [...trip, Math.max(Math.min(a, c), Math.min(b, d), side - Math.max(a, c), side - Math.max(b, d))];
  });
  const { result, release } = await runLuanti(script(side, rounds), { maze, trips });
  const [ms] = Object.values(result)
    .map(summarize)
    .sort((a, b) => a.median - b.median);
  return { ms, version: release };
}
