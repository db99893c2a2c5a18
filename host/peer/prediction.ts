import { type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { Character, type Walk } from "../physics/character.ts";
import type { Owner } from "../physics/collider-world.ts";
import { BLOCKING } from "../physics/groups.ts";
import { castRay } from "../physics/queries.ts";
import type { OwnState } from "../wire/packet.ts";
import { type CollisionContent, NearbyColliders } from "./nearby-colliders.ts";
import type { MirroredEntity } from "./read-fields.ts";

export { loadPhysics } from "../physics/physics.ts";

/**
 * Client-side prediction: applies the unconfirmed moves with the host's own movement code. It is valid for one world,
 * so make a new one after a reset. `loadPhysics` must have finished.
 */
export class Prediction {
  readonly character: Character;
  /** A character at the last position that the host confirmed. */
  readonly #confirmed: Character;
  readonly #colliders: NearbyColliders;
  #speed: number | null = null;

  constructor(entities: ReadonlyMap<number, MirroredEntity>, content: CollisionContent) {
    this.#colliders = new NearbyColliders(entities, content);
    this.character = new Character(this.#colliders.physics, 0, ZERO);
    this.#confirmed = new Character(this.#colliders.physics, 1, ZERO);
  }

  /** The entity was added, changed or removed. */
  note(entity: MirroredEntity): void {
    this.#colliders.note(entity);
  }

  walk(move: Walk): void {
    this.#colliders.update(this.character.position);
    this.character.walk(move, this.#speed ?? 1);
  }

  /**
   * Replays the unconfirmed moves from the host's state. Returns how far the world has carried or pushed the player.
   */
  reconcile(own: OwnState, unconfirmed: readonly Walk[]): Vec3 {
    const { character } = this;
    const jumped = this.#speed === null || vec.distance(own.position, this.#confirmed.position) > 4;
    this.#colliders.update(jumped ? own.position : character.position);
    // The replay starts at the confirmed position, so a platform there shifts the result sideways. The height comes
    // from whatever the player ends up on.
    const [x, , z] = jumped ? ZERO : settle(this.#confirmed);
    const [, y] = jumped ? ZERO : settle(character);
    this.#speed = own.speed;
    for (const placed of [this.#confirmed, character]) placed.place(own.position, own.velocity, own.grounded);
    for (const move of unconfirmed) this.walk(move);
    return [x, y, z];
  }

  /** Whether the map, or a nearby solid whose uid passes `counts`, blocks the line between two points. */
  isBlocked(from: Vec3, to: Vec3, counts: (uid: number) => boolean): boolean {
    const ray = { origin: from, direction: vec.normalize(vec.sub(to, from)), length: vec.distance(from, to) };
    const accept = (owner: Owner): boolean => owner.kind !== "entity" || counts(owner.instance.key);
    return castRay(this.#colliders.physics, ray, BLOCKING, accept) !== null;
  }

  close(): void {
    this.character.remove();
    this.#confirmed.remove();
    this.#colliders.physics.free();
  }
}

function settle(character: Character): Vec3 {
  const before = character.position;
  character.settle();
  return vec.sub(character.position, before);
}
