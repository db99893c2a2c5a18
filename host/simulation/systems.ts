import { cameraSystem } from "../features/cameras/system.ts";
import { componentSystem } from "../features/components/system.ts";
import { effectSystem } from "../features/effects/system.ts";
import { environmentSystem } from "../features/environment/system.ts";
import { eventSystem } from "../features/events/system.ts";
import { GRANTS_SYSTEM } from "../features/grants/system.ts";
import { hudSystem } from "../features/hud/system.ts";
import { jointSystem } from "../features/joints/system.ts";
import { mapSystem } from "../features/maps/system.ts";
import { MovementSystem } from "../features/movement/system.ts";
import { NavigationSystem } from "../features/navigation/system.ts";
import { seatSystem } from "../features/seats/system.ts";
import { serviceSystem } from "../features/services/system.ts";
import { SpawnerSystem } from "../features/spawners/system.ts";
import { squeezeSystem } from "../features/squeezes/system.ts";
import type { HostProposal, System, SystemContext, Verdict } from "../features/system.ts";
import { worldSystem } from "../features/worlds/system.ts";

export type { HostProposal, System, Verdict };
export type Systems = ReturnType<typeof createSystems>;

/** Every feature's part of the simulation, in the order in which they run. */
export function createSystems(context: SystemContext) {
  const movement = new MovementSystem(context);
  const worlds = worldSystem(context);
  return {
    components: componentSystem(context),
    maps: mapSystem(context),
    worlds,
    movement,
    navigation: new NavigationSystem(context, movement),
    spawners: new SpawnerSystem(context, movement.walks),
    joints: jointSystem(context, () => worlds.unloadedJointKeys?.() ?? []),
    seats: seatSystem(context),
    cameras: cameraSystem(context),
    squeezes: squeezeSystem(context),
    hud: hudSystem(context),
    environment: environmentSystem(context),
    effects: effectSystem(context),
    grants: GRANTS_SYSTEM,
    services: serviceSystem(context),
    events: eventSystem(context),
  } satisfies Record<string, System>;
}
