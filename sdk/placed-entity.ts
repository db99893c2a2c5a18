import { PAGE_ROWS, ROTATION, SCALE, TICK_SECONDS, TICKS_PER_SECOND, TRANSFORM_SIZE, Wrote } from "./abi.ts";
import {
  checkKeys,
  checkNumber,
  checkRotation,
  checkScale,
  checkVector,
  isWithin,
  MAX_COORDINATE,
  MAX_SPEED,
} from "./checks.ts";
import { WALK_SPEED } from "./fields.ts";
import { type EntityRecord, handleRows } from "./runtime/entity-record.ts";
import { markWritten, type Page } from "./runtime/rows.ts";
import { session } from "./runtime/session.ts";
import { type Quat, readQuat, readVec3, rotationOfYaw, type Vec3, vec, yawOf } from "./vectors.ts";

/**
 * How fast `moveTo` goes: give `speed` in metres a second, or `seconds` for the whole way.
 *
 * @example
 * lift.moveTo([0, 6, 0], { seconds: 3 });
 */
export type MoveOptions = ({ speed: number } | { seconds: number }) & {
  /** Turns the entity to face the direction that it moves in. */
  face?: boolean;
};

/** The half of `Entity` that deals with position and movement. */
export abstract class PlacedEntity {
  /** These two repeat the record's. Reading the record too would double the memory that moving an entity touches. */
  #page: Page | null;
  readonly #index: number;
  readonly #record: EntityRecord;

  static {
    handleRows.release = (handle) => {
      handle.#page = null;
    };
  }

  protected constructor(record: EntityRecord) {
    this.#page = record.page;
    this.#index = record.row & (PAGE_ROWS - 1);
    this.#record = record;
  }

  /** Reading gives a copy, so assign to move: `entity.position = vec.add(entity.position, [0, 1, 0])`. */
  get position(): Vec3 {
    const page = this.#page;
    const transforms = page === null ? this.#current().transforms : page.transforms;
    const at = page === null ? 0 : this.#index * TRANSFORM_SIZE;
    return [transforms[at] as number, transforms[at + 1] as number, transforms[at + 2] as number];
  }
  set position(value: Vec3) {
    const page = this.#page;
    // The hot path of every mod: no call to the host, and nothing allocated.
    if (page !== null && Array.isArray(value) && value.length === 3) {
      const x = value[0];
      const y = value[1];
      const z = value[2];
      if (isWithin(x, MAX_COORDINATE) && isWithin(y, MAX_COORDINATE) && isWithin(z, MAX_COORDINATE)) {
        markWritten(page, this.#index, Wrote.position);
        const { transforms } = page;
        const at = this.#index * TRANSFORM_SIZE;
        transforms[at] = x;
        transforms[at + 1] = y;
        transforms[at + 2] = z;
        return;
      }
    }
    this.#record.writeTransform("position", checkVector(value, "position"));
  }

  get rotation(): Quat {
    const record = this.#current();
    return readQuat(record.transforms, record.at + ROTATION);
  }
  set rotation(value: Quat) {
    this.#turn(checkRotation(value));
  }

  /** The heading in radians: at 0 the entity's front faces +z. Setting it replaces the whole rotation. */
  get yaw(): number {
    return yawOf(this.rotation);
  }
  set yaw(value: number) {
    this.#turn(rotationOfYaw(checkNumber(value, "yaw", -Infinity, Infinity)));
  }

  /** One number scales all three axes. The collider scales too. */
  get scale(): Vec3 {
    const record = this.#current();
    return readVec3(record.transforms, record.at + SCALE);
  }
  set scale(value: Vec3 | number) {
    this.#record.writeTransform("scale", checkScale(value));
  }

  /** Whether a `moveTo`, a `walkTo` or a `navigateTo` is under way. */
  get moving(): boolean {
    return this.#record.field("journey") !== null;
  }

  /**
   * Moves the entity in a straight line, through any obstacle, and calls `on_arrive` at the end.
   *
   * @example
   * guard.moveTo([10, 0, 4], { speed: 2, face: true });
   */
  moveTo(destination: Vec3, options: MoveOptions): void {
    if (this.#record.archetype.dynamic) {
      throw new TypeError(
        `physics moves a ${this.#record.archetype.name}; set its velocity, or remove body = "dynamic" in mod.toml`,
      );
    }
    const to = checkVector(destination, "the destination");
    const given = checkKeys(options, "the options", ["speed", "seconds", "face"]);
    if ((given.speed === undefined) === (given.seconds === undefined)) {
      throw new TypeError("moveTo needs speed or seconds, and not both, as in { speed: 2 }");
    }
    const seconds = Math.max(TICK_SECONDS, checkNumber(given.seconds ?? 0, "seconds", 0, Infinity));
    const speed = given.speed ?? (vec.distance(this.position, to) / seconds || 1);
    this.#record.setField("journey", {
      to,
      speed: checkNumber(speed, "speed", 1e-6, Infinity),
      face: given.face ?? false,
    });
  }

  /**
   * Walks the entity straight towards the point's x and z. It faces forwards and follows the ground, up and down steps
   * and slopes. `on_arrive` is called when it gets there, or when a wall, a cliff or water stops it. `speed` is in metres
   * a second: 2 by default, and at most 20.
   *
   * @example
   * sheep.walkTo(player.position, { speed: 1.5 });
   */
  walkTo(destination: Vec3, options: { speed?: number } = {}): void {
    const { speed = WALK_SPEED.usual } = checkKeys(options, "the options", ["speed"]);
    this.#record.setField("journey", { to: destination, speed, face: true, walk: true });
  }

  /** Ends a `moveTo`, a `walkTo` or a `navigateTo` at once, with no `on_arrive`. */
  stop(): void {
    this.#record.setField("journey", null);
  }

  /** In metres a second. Only an entity whose archetype has `body = "dynamic"` has a velocity. */
  get velocity(): Vec3 {
    return [...this.#record.motion().velocity];
  }
  set velocity(value: Vec3) {
    this.#setMotion("velocity", checkVector(value, "velocity", MAX_SPEED));
  }

  /** In radians a second about each axis. */
  get angularVelocity(): Vec3 {
    return [...this.#record.motion().angularVelocity];
  }
  set angularVelocity(value: Vec3) {
    this.#setMotion("angularVelocity", checkVector(value, "angularVelocity", MAX_SPEED));
  }

  /**
   * Changes the entity's velocity by `impulse / mass`, once this tick's hooks have returned.
   *
   * @example
   * ball.applyImpulse([0, 4, 6]);
   */
  applyImpulse(impulse: Vec3): void {
    this.#setMotion("impulse", checkVector(impulse, "the impulse", 1e9));
  }

  /** A factor on gravity for a dynamic body: 0 floats. */
  get gravityScale(): number {
    return this.#record.field("gravityScale");
  }
  set gravityScale(value: number) {
    this.#record.setField("gravityScale", value);
  }

  /** Keeps a fast dynamic body from passing through thin things between two ticks. */
  get continuous(): boolean {
    return this.#record.field("continuous");
  }
  set continuous(value: boolean) {
    this.#record.setField("continuous", value);
  }

  /** The entity's collision group, from 0 (the default) to 7. All mods share these numbers. */
  get group(): number {
    return this.#record.field("group");
  }
  set group(value: number) {
    this.#record.setField("group", value);
  }

  /** The entity passes through entities of these groups, and neither side is told of a touch. */
  get ignoreGroups(): readonly number[] {
    return [...this.#record.field("ignoreGroups")];
  }
  set ignoreGroups(value: readonly number[]) {
    this.#record.setField("ignoreGroups", value);
  }

  /** The seconds until the host despawns the entity; null for never. */
  get lifetime(): number | null {
    const expires = this.#record.field("expires");
    return expires === null ? null : (expires - session().tick) * TICK_SECONDS;
  }
  set lifetime(seconds: number | null) {
    const ticks = seconds === null ? null : Math.round(checkNumber(seconds, "lifetime", 0, 1e9) * TICKS_PER_SECOND);
    this.#record.setField("expires", ticks === null ? null : session().tick + ticks);
  }

  #current(): EntityRecord {
    if (this.#record.page === null) this.#record.refresh();
    return this.#record;
  }

  #turn(rotation: Quat): void {
    const record = this.#record;
    const { page, transforms, at } = record;
    if (page === null) {
      record.writeTransform("rotation", rotation);
      return;
    }
    markWritten(page, record.row, Wrote.rotation);
    transforms[at + ROTATION] = rotation[0];
    transforms[at + ROTATION + 1] = rotation[1];
    transforms[at + ROTATION + 2] = rotation[2];
    transforms[at + ROTATION + 3] = rotation[3];
  }

  #setMotion(kind: "velocity" | "angularVelocity" | "impulse", value: Vec3): void {
    const record = this.#record;
    if (!record.archetype.dynamic) {
      throw new TypeError(
        `physics does not move a ${record.archetype.name}; give its archetype body = "dynamic" in mod.toml, or use moveTo()`,
      );
    }
    if (!record.mayWrite()) return;
    if (kind !== "impulse") record.motion()[kind] = value;
    session().emit([kind, record.uid, value]);
  }
}
