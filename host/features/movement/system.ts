import { type Obstacle, TICK_SECONDS } from "../../../sdk/abi.ts";
import type { Fields, Journey } from "../../../sdk/fields.ts";
import { rotationOfYaw, vec } from "../../../sdk/vectors.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import { HOST } from "../../world/entity-table.ts";
import type { System, SystemContext } from "../system.ts";
import { Walks } from "./system/walks.ts";

/** `moveTo` and `walkTo`: the host moves the entity, so that its script need not be called in every tick. */
export class MovementSystem implements System {
  readonly walks: Walks;
  readonly #host: ModHost;
  /** The slots of the entities that move in a straight line. */
  readonly #moving = new Set<number>();
  /** The slots of those that walk, with `walkTo` or `navigateTo`. */
  readonly #walking = new Set<number>();

  constructor({ host }: SystemContext) {
    this.#host = host;
    this.walks = new Walks(host.world, this.arrive);
  }

  fieldChanged(slot: number, name: keyof Fields): void {
    if (name !== "journey" && name !== "attachment") return;
    const { journey, attachment } = this.#host.world.table.read(slot);
    if (journey?.walk) this.#host.world.setField(slot, "hasWalked", true, HOST);
    // A walker's last step comes when its journey is already over, and must not count as a push.
    if (journey?.walk) this.#walking.add(slot);
    else if (this.#walking.delete(slot)) this.#host.world.players.endedWalks.add(slot);
    this.walks.changed(slot);
    if (journey && !journey.walk && !attachment) this.#moving.add(slot);
    else this.#moving.delete(slot);
  }

  despawned(slot: number): void {
    this.#moving.delete(slot);
    this.#walking.delete(slot);
    this.walks.despawned(slot);
  }

  tick(): void {
    const { world } = this.#host;
    for (const slot of this.#moving) {
      if (this.walks.isHostControlled(slot) || world.isHeldBack(slot)) continue;
      const { to, speed, face } = world.table.read(slot).journey as Journey;
      const from = world.table.position(slot);
      const offset = vec.sub(to, from);
      const share = (speed * TICK_SECONDS) / vec.length(offset);
      const arrives = !(share < 1 - 1e-9);
      const turns = face && Math.hypot(offset[0], offset[2]) > 1e-6;
      const rotation = turns ? rotationOfYaw(Math.atan2(offset[0], offset[2])) : world.table.rotation(slot);
      world.pose(slot, arrives ? to : vec.add(from, vec.scale(offset, share)), rotation);
      if (arrives) this.arrive(slot, null);
    }
    this.walks.tick();
  }

  /** Ends the entity's journey, and sends `on_arrive`. */
  readonly arrive = (slot: number, blockedBy: Obstacle | null): void => {
    const { world, events } = this.#host;
    const uid = world.table.uid(slot);
    world.setField(slot, "journey", null, HOST);
    events.sendToOwnerAndDeclarer(slot, blockedBy ? ["arrive", uid, blockedBy] : ["arrive", uid]);
  };
}
