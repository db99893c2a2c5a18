import { TICK_SECONDS } from "../../sdk/abi.ts";
import type { Journey } from "../../sdk/fields.ts";
import { rotationOfYaw, vec } from "../../sdk/vectors.ts";
import { HOST } from "./entity-table.ts";
import type { Feature } from "./listener.ts";
import type { World } from "./world.ts";

/** Carries entities along straight lines, so that a script need not be called every tick to move one. */
export class Journeys implements Feature {
  readonly travellers = new Set<number>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  tick(): void {
    const world = this.#world;
    for (const slot of this.travellers) {
      if (world.walks.isLed(slot) || world.isHeldBack(slot)) continue;
      const { to, speed, face } = world.table.read(slot).journey as Journey;
      const from = world.table.position(slot);
      const way = vec.sub(to, from);
      const share = (speed * TICK_SECONDS) / vec.length(way);
      const arrives = !(share < 1 - 1e-9);
      const turns = face && Math.hypot(way[0], way[2]) > 1e-6;
      const rotation = turns ? rotationOfYaw(Math.atan2(way[0], way[2])) : world.table.rotation(slot);
      world.pose(slot, arrives ? to : vec.add(from, vec.scale(way, share)), rotation);
      if (!arrives) continue;
      world.setField(slot, "journey", null, HOST);
      world.listener.arrived(slot, null);
    }
  }
}
