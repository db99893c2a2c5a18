import RAPIER from "@dimforge/rapier3d-compat";
import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { vec, ZERO } from "../../sdk/vectors.ts";
import { toRotation, toVector, UPRIGHT } from "./convert.ts";
import { ALL_SOLVER_GROUPS, withoutQueries } from "./groups.ts";
import type { Piece } from "./instance.ts";
import type { Physics } from "./physics.ts";
import { type Path, shiftOf, turnOf } from "./pose.ts";
import { describeCollider, type Traits } from "./traits.ts";

export function createKinematicBody({ world }: Physics): RAPIER.RigidBody {
  return world.createRigidBody(RAPIER.RigidBodyDesc.kinematicVelocityBased());
}

/** Has the body follow the path in the next step. Rapier could work out the velocity, but only from rounded positions. */
export function drive(body: RAPIER.RigidBody, path: Path): void {
  body.setTranslation(toVector(path.from.position), false);
  body.setRotation(toRotation(path.from.rotation), false);
  body.setLinvel(toVector(vec.scale(shiftOf(path), TICKS_PER_SECOND)), true);
  body.setAngvel(toVector(vec.scale(turnOf(path), TICKS_PER_SECOND)), true);
}

/**
 * A copy of a scripted solid's collider on a kinematic body, which pushes dynamic bodies in its place. The collider
 * itself stays, with no forces, so its touches stay open and queries and characters see no change.
 */
export class KinematicProxy {
  readonly #traits: Traits;
  readonly #physics: Physics;
  readonly #piece: Piece;
  readonly #original: RAPIER.Collider;
  readonly #body: RAPIER.RigidBody;
  readonly #collider: RAPIER.Collider;
  #shape: RAPIER.Shape;

  /** The piece must have its collider. */
  constructor(physics: Physics, piece: Piece) {
    const { archetype, traits } = piece.instance;
    const description = describeCollider(archetype, traits, piece, 1)
      .setTranslation(0, 0, 0)
      .setRotation(UPRIGHT)
      // With no mass, the body turns about its origin.
      .setDensity(0)
      .setActiveCollisionTypes(RAPIER.ActiveCollisionTypes.DYNAMIC_KINEMATIC);
    description.setCollisionGroups(withoutQueries(description.collisionGroups));
    this.#traits = traits;
    this.#physics = physics;
    this.#piece = piece;
    this.#shape = piece.shape;
    this.#original = piece.collider as RAPIER.Collider;
    this.#original.setSolverGroups(0);
    this.#body = createKinematicBody(physics);
    this.#collider = physics.addCollider(description, this.#body, piece);
  }

  /** False once the piece has been culled or removed, or has other traits. */
  get isCurrent(): boolean {
    return this.#piece.collider === this.#original && this.#piece.instance.traits === this.#traits;
  }

  /** `reach` is how far any of its points goes along the path, in metres. */
  follow(path: Path, reach: number): void {
    if (this.#shape !== this.#piece.shape) this.#collider.setShape(this.#piece.shape);
    this.#shape = this.#piece.shape;
    // Rapier looks for contacts only 2 cm ahead otherwise, and a fast paddle would jump over a ball.
    this.#body.setSoftCcdPrediction(reach);
    // Rapier reuses contacts until a collider changes, and with stale ones a crate spirals off a turntable.
    this.#collider.setTranslationWrtParent(toVector(ZERO));
    drive(this.#body, path);
  }

  remove(): void {
    if (this.#piece.collider === this.#original) this.#original.setSolverGroups(ALL_SOLVER_GROUPS);
    this.#physics.removeCollider(this.#collider);
    this.#physics.removeBody(this.#body);
  }
}
