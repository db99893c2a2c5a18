import { type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { Character, type Walk } from "../physics/character.ts";
import { expectedGive, type Push } from "../physics/character-push.ts";
import { CHARACTER, STAND } from "../physics/character-size.ts";
import type { Owner } from "../physics/collider-world.ts";
import { BLOCKING } from "../physics/groups.ts";
import { castRay } from "../physics/queries.ts";
import type { OwnState } from "../wire/packet.ts";
import type { Pose } from "./interpolation.ts";
import { type CollisionContent, NearbyColliders } from "./nearby-colliders.ts";
import type { MirroredEntity } from "./read-fields.ts";

export { loadPhysics } from "../physics/physics.ts";

/**
 * Client-side prediction: applies the unconfirmed moves with the host's own movement code. It is valid for one world,
 * so make a new one after a reset. `loadPhysics` must have finished.
 */
export class Prediction {
  readonly character: Character;
  /** The uids of the bodies that the character has pushed since this was last cleared, each with the direction. */
  readonly pushes = new Map<number, Vec3>();
  /** A character at the last position that the host confirmed. */
  readonly #confirmed: Character;
  readonly #colliders: NearbyColliders;
  #own: OwnState | null = null;

  constructor(entities: ReadonlyMap<number, MirroredEntity>, content: CollisionContent) {
    this.#colliders = new NearbyColliders(entities, content);
    this.character = new Character(this.#colliders.physics, 0, ZERO);
    this.#confirmed = new Character(this.#colliders.physics, 1, ZERO);
    this.character.displace = (push) => this.#displace(push);
  }

  /** The entity was added, changed or removed. */
  note(entity: MirroredEntity): void {
    this.#colliders.note(entity);
  }

  walk(move: Walk): void {
    if (this.#own?.seat) return;
    this.#colliders.update(this.character.position);
    this.character.walk(this.#own?.frozen ? STAND : move, this.#own?.speed ?? 1);
  }

  /**
   * Replays the unconfirmed moves from the host's state, which is `ticks` newer than the last. Returns how far the world
   * has carried or pushed the player.
   */
  reconcile(own: OwnState, unconfirmed: readonly Walk[], ticks = 1): Vec3 {
    const [character, confirmed, last] = [this.character, this.#confirmed, this.#own];
    this.#own = own;
    this.#colliders.putBack();
    if (own.seat) {
      // Keeps the colliders that hide labels up to date.
      this.#colliders.update(own.position);
      character.sitAt(own.position);
      return last?.seat ? vec.sub(own.position, last.position) : ZERO;
    }
    const jumped = !last || last.seat || vec.distance(own.position, confirmed.position) > 4;
    this.#colliders.update(jumped ? own.position : character.position);
    // The replay starts at the confirmed position, so a platform there shifts the result sideways. The height comes
    // from whatever the player ends up on.
    confirmed.passing = own.passing ?? [];
    const [x, , z] = jumped ? ZERO : moveOf(confirmed, () => confirmed.settle(undefined, ticks));
    const [, y] = jumped ? ZERO : moveOf(character, () => character.follow(ticks));
    for (const placed of [confirmed, character]) {
      placed.place(own.position);
      placed.passing = own.passing ?? [];
      placed.place(own.position, own.velocity, own.grounded, own.drift);
    }
    for (const move of unconfirmed) this.walk(move);
    return [x, y, z];
  }

  /** How far along `direction`, up to `most`, an entity at `pose` must be shifted to be clear of a player at `feet`. */
  clearance(uid: number, pose: Pose, direction: Vec3, feet: Vec3, most: number): number {
    return this.#colliders.clearance(uid, pose, direction, feet, most);
  }

  /** Whether the map, or a nearby solid whose uid passes `counts`, blocks the line between two points. */
  isBlocked(from: Vec3, to: Vec3, counts: (uid: number) => boolean): boolean {
    return this.cast(from, vec.normalize(vec.sub(to, from)), vec.distance(from, to), counts) !== null;
  }

  /** The first of those that a ray meets. The map's uid is 0. */
  cast(
    origin: Vec3,
    direction: Vec3,
    length: number,
    counts: (uid: number) => boolean,
  ): { distance: number; uid: number } | null {
    const accept = (owner: Owner): boolean => owner.kind !== "entity" || counts(owner.instance.key);
    const hit = castRay(this.#colliders.physics, { origin, direction, length }, BLOCKING, accept);
    return hit && { distance: hit.distance, uid: hit.owner.kind === "entity" ? hit.owner.instance.key : 0 };
  }

  /** The uid of the nearby solid that a player with these feet stands on, or 0. */
  floorUnder(feet: Vec3): number {
    const { stepHeight } = CHARACTER;
    return this.cast(vec.add(feet, [0, stepHeight, 0]), [0, -1, 0], 2 * stepHeight, () => true)?.uid ?? 0;
  }

  /** From now on, rays meet every solid within this many metres of the player. */
  keepSolidsWithin(metres: number): void {
    if (this.#colliders.setReach(metres)) this.#colliders.update(this.character.position);
  }

  close(): void {
    this.character.remove();
    this.#confirmed.remove();
    this.#colliders.physics.free();
  }

  /** Nothing is simulated here, so a pushed body is moved by as much as it last gave way on the host. */
  #displace({ instance, collider, stride: [x, , z] }: Push): boolean {
    const pushed = this.#own?.pushed;
    const way = vec.scale([x, 0, z], pushed?.key === instance.key ? pushed.give : expectedGive(instance));
    if (!this.#colliders.displace(instance.key, collider, way)) return false;
    this.pushes.set(instance.key, vec.normalize(way));
    return true;
  }
}

function moveOf(character: Character, move: () => unknown): Vec3 {
  const before = character.position;
  move();
  return vec.sub(character.position, before);
}
