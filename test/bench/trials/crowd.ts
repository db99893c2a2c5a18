import { TICKS_PER_CHECKPOINT } from "../../../host/simulation/simulation.ts";
import { mod } from "../../support/write-mods.ts";
import { simulate, timeCalls } from "../suite/in-process.ts";
import { summarize, timeRuns } from "../suite/measure.ts";
import { startProfile } from "../suite/profile.ts";
import { checkChase, HOUSE, HOUSES, planWalkers, playerAt, WALKER } from "../suite/town.ts";

const manifest = (solid) => `[[declares.archetype]]
id = "house"
shape = { kind = "box", size = [${HOUSE.side}, ${HOUSE.height}, ${HOUSE.side}] }
[[declares.archetype]]
id = "walker"
shape = { kind = "box", size = [${2 * WALKER.radius}, ${WALKER.height}, ${2 * WALKER.radius}] }
solid = ${solid}`;

const script = (walkers, players) => `import { Entity, Player } from "modyard/sdk";
function chase(walker) {
  walker.navigateTo(Player.byId(walker.data.player), { speed: ${WALKER.speed} });
}
export function init() {
  for (const [x, z] of ${JSON.stringify(HOUSES)}) Entity.spawn("house", { position: [x, ${HOUSE.height / 2}, z] });
  for (const [at, [x, z]] of ${JSON.stringify(planWalkers(walkers))}.entries())
    Entity.spawn("walker", { position: [x, ${WALKER.height / 2}, z] }).data.player = "a" + (at % ${players});
}
export function on_join({ player }) {
  for (const walker of Entity.find("walker")) if (walker.data.player === player.id) chase(walker);
}
export function on_arrive({ entity, blockedBy }) {
  if (blockedBy) throw new Error("a walker found no way");
  chase(entity);
}`;

/** The simulation's whole tick, with the script, the players, their packets and checkpoints. */
export async function measure({ walkers, players, solid = false, warm, ticks, profile }) {
  using it = await simulate(mod("bench:town", manifest(solid), script(walkers, players)), { tick_ms: 10_000 });
  const { world } = it.simulation.host;
  const peers = Array.from({ length: players }, (_, peer) => peer);
  const places = () => peers.map((peer) => ({ kind: "place", peer, position: playerAt(peer, world.tick + 1) }));
  it.step(1, ...peers.map((peer) => ({ kind: "join", peer, id: `a${peer}`, name: `p${peer}` })), ...places());
  const tick = () => it.step(1, ...places());
  Array.from({ length: warm }, tick);
  const own = [];
  timeCalls(it.simulation.systems.navigation, "tick", (ms) => own.push(ms));
  const endProfile = await startProfile(profile);
  const second = timeRuns(0, ticks / TICKS_PER_CHECKPOINT, () => Array.from({ length: TICKS_PER_CHECKPOINT }, tick));
  await endProfile();
  it.check();
  const found = it.simulation.entities().filter(({ archetype }) => archetype.endsWith("/walker"));
  const metres = checkChase(
    found.map(({ position }) => position),
    players,
    world.tick,
  );
  return { ms: second.median / TICKS_PER_CHECKPOINT, navigationMs: summarize(own), metres };
}
