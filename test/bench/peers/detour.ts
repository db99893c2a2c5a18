import { Crowd, init } from "recast-navigation";
import { generateTiledNavMesh } from "recast-navigation/generators";
import { timeRuns } from "../suite/measure.ts";
import { DT } from "../suite/scene.ts";
import { checkChase, HOUSE, HOUSES, planWalkers, playerAt, WALKER } from "../suite/town.ts";

/** Each agent is given its player's place this often, in turns. */
const RETARGET_TICKS = 30;
const TICKS_PER_SAMPLE = 60;
const CELL = 0.125;

/** Detour's crowd alone, with the package's defaults, on a mesh that is made beforehand. Nothing reads its agents. */
export async function measure({ walkers, players, warm, ticks }) {
  await init();
  const square = (x, y, z, half) =>
    [
      [-1, -1],
      [-1, 1],
      [1, 1],
      [-1, -1],
      [1, 1],
      [1, -1],
    ].flatMap(([a, b]) => [x + a * half, y, z + b * half]);
  // A low roof keeps agents out of a house as well as its walls would.
  const middle = (HOUSE.rows * HOUSE.every) / 2;
  const positions = [
    square(middle, 0, middle, middle + 8),
    ...HOUSES.map(([x, z]) => square(x, 1.2, z, HOUSE.side / 2)),
  ].flat();
  const indices = Array.from({ length: positions.length / 3 }, (_, at) => at);
  const config = { cs: CELL, ch: 0.1, tileSize: 128, walkableRadius: 2, walkableHeight: 18, walkableClimb: 5 };
  const { navMesh } = generateTiledNavMesh(positions, indices, config);
  const crowd = new Crowd(navMesh, { maxAgents: walkers, maxAgentRadius: WALKER.radius });
  const agents = planWalkers(walkers).map(([x, z]) =>
    crowd.addAgent({ x, y: 0, z }, { radius: WALKER.radius, height: WALKER.height, maxSpeed: WALKER.speed }),
  );
  let tick = 0;
  function step() {
    for (let at = ++tick % RETARGET_TICKS; at < walkers; at += RETARGET_TICKS) {
      const [x, y, z] = playerAt(at % players, tick);
      agents[at].requestMoveTarget({ x, y, z });
    }
    crowd.update(DT);
  }
  Array.from({ length: warm }, step);
  const second = timeRuns(0, ticks / TICKS_PER_SAMPLE, () => Array.from({ length: TICKS_PER_SAMPLE }, step));
  const metres = checkChase(
    agents.map((agent) => Object.values(agent.position())),
    players,
    tick,
  );
  return { ms: second.median / TICKS_PER_SAMPLE, metres };
}
