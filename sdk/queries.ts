import { Other, type OtherRef } from "./abi.ts";
import { checkKeys, checkList, checkNumber, checkVector, describe } from "./checks.ts";
import { Entity } from "./entity.ts";
import { numberOfPlayer, Player, playerOf } from "./player.ts";
import { MAX_RAY_LENGTH } from "./rules.ts";
import { entityOf, recordOf } from "./runtime/entities.ts";
import { session } from "./runtime/session.ts";
import { type Vec3, vec } from "./vectors.ts";

/**
 * Something in the world that can be touched or hit.
 *
 * @example
 * if (other.kind === "player") other.player.say("Hello");
 */
export type Thing =
  | { readonly kind: "player"; readonly player: Player }
  | { readonly kind: "entity"; readonly entity: Entity }
  | { readonly kind: "map" };

/**
 * What a ray hit, and where.
 *
 * @example
 * const ground = raycast([x, 50, z], [0, -1, 0])?.point;
 */
export type RayHit = Thing & {
  /** The path of the part that was hit; "" for a shape, a player or the map. */
  readonly part: string;
  readonly point: Vec3;
  readonly normal: Vec3;
  readonly distance: number;
};

/**
 * Finds the first solid entity, player or ground along a ray, in the world as it was after the last tick. The ray is 100
 * m long unless `maxDistance` is given.
 *
 * @example
 * const hit = raycast(player.aim.origin, player.aim.direction, { maxDistance: 30, ignore: [player] });
 * if (hit?.kind === "entity") hit.entity.color = "#ff0000";
 */
export function raycast(
  origin: Vec3,
  direction: Vec3,
  options: { maxDistance?: number; ignore?: readonly (Entity | Player)[] } = {},
): RayHit | null {
  const { maxDistance = 100, ignore = [] } = checkKeys(options, "the options", ["maxDistance", "ignore"]);
  const unit = vec.normalize(checkVector(direction, "direction", 1e9));
  if (vec.length(unit) === 0) throw new TypeError("direction cannot be [0, 0, 0]; straight down is [0, -1, 0]");
  const length = checkNumber(maxDistance, "maxDistance", 0, MAX_RAY_LENGTH);
  const hit = session().ask(
    "raycast",
    checkVector(origin, "origin"),
    unit,
    length,
    checkList(ignore, "ignore", 64).map(refOf),
  );
  if (!hit) return null;
  const { other, ...where } = hit;
  return { ...thingOf(...other), ...where };
}

/**
 * Finds the players and the entities with colliders in a sphere or a box, as the world was after the last tick.
 *
 * @example
 * for (const player of overlap(bomb.position, { radius: 4 }).players) player.say("Boom");
 */
export function overlap(
  center: Vec3,
  volume: { radius: number } | { size: Vec3 },
): { entities: Entity[]; players: Player[] } {
  const { radius, size } = checkKeys(volume, "the volume", ["radius", "size"]);
  if ((radius === undefined) === (size === undefined))
    throw new TypeError("the volume needs radius or size, and not both");
  const extent =
    size === undefined ? checkNumber(radius, "radius", 0, MAX_RAY_LENGTH) : checkVector(size, "size", MAX_RAY_LENGTH);
  const found = session().ask("overlap", checkVector(center, "center"), extent);
  const of = (wanted: number): number[] => found.filter(([kind]) => kind === wanted).map(([, which]) => which);
  const uids = of(Other.entity).filter((uid) => !recordOf(uid).despawnedHere);
  return { entities: uids.map(entityOf), players: of(Other.player).map(playerOf) };
}

export function thingOf(kind: OtherRef[0], which: number): Thing {
  if (kind === Other.entity) return { kind: "entity", entity: entityOf(which) };
  return kind === Other.player ? { kind: "player", player: playerOf(which) } : { kind: "map" };
}

function refOf(thing: unknown): OtherRef {
  if (thing instanceof Entity) return [Other.entity, thing.uid];
  if (thing instanceof Player) return [Other.player, numberOfPlayer(thing)];
  throw new TypeError(`ignore can hold entities and players, not ${describe(thing)}`);
}
