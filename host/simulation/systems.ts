import { componentSystem } from "../features/components/system.ts";
import { hudSystem } from "../features/hud/system.ts";
import { mapSystem } from "../features/maps/system.ts";
import { MovementSystem } from "../features/movement/system.ts";
import { SpawnerSystem } from "../features/spawners/system.ts";
import type { System, SystemContext } from "../features/system.ts";
import { worldSystem } from "../features/worlds/system.ts";

export type { System };
export type Systems = ReturnType<typeof createSystems>;

/** Every feature's part of the simulation, in the order in which they run. */
export function createSystems(context: SystemContext) {
  const movement = new MovementSystem(context);
  return {
    components: componentSystem(context),
    maps: mapSystem(context),
    worlds: worldSystem(context),
    movement,
    spawners: new SpawnerSystem(context, movement.walks),
    hud: hudSystem(context),
  } satisfies Record<string, System>;
}
