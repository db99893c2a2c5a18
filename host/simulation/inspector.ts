import type RAPIER from "@dimforge/rapier3d-compat";
import { ROTATION, SCALE } from "../../sdk/abi.ts";
import { inverse, readQuat, readVec3, type Vec3, vec } from "../../sdk/vectors.ts";
import type { Bounds } from "../formats/vectors.ts";
import type { Owner, PlacedPiece, Ray } from "../physics/collider-world.ts";
import { fromRotation, fromVector } from "../physics/convert.ts";
import { describeShape } from "../physics/describe-shape.ts";
import { ALL_GROUPS, CollisionLayer } from "../physics/groups.ts";
import type { Physics } from "../physics/physics.ts";
import { castRay, overlapping, piecesIn } from "../physics/queries.ts";
import { hasColliders } from "../physics/traits.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import type { Aimed, SeenCollider, SeenShape, Sight, SightRequest } from "../wire/dev.ts";
import { Flag } from "../world/entity-table.ts";
import type { PressTarget } from "../world/presses.ts";

const SIGHT_METRES = 50;
const MAX_COLLIDERS = 400;
/** The session waits while shapes are described, so past this many numbers the rest come with the next answer. */
const MAX_MESH_NUMBERS = 100_000;
/** What fits on the card beside the crosshair. */
const DETAILS = { count: 12, length: 200 } as const;
const EVERYTHING = ALL_GROUPS | CollisionLayer.map | CollisionLayer.solid | CollisionLayer.player;

type Target = Omit<PressTarget, "point">;

/** What the features add to the overlay. */
interface Features {
  detailsOf(slot: number): Aimed["details"];
  linesNear(eye: Vec3): Sight["lines"];
}

/** Describes the colliders near a player, for the overlay of `modyard dev`. It changes nothing. */
export function inspector(
  host: ModHost,
  epoch: number,
  { detailsOf, linesNear }: Features,
): (playerId: string, gaze: SightRequest) => Sight {
  const { physics, players, table, archetypes, instances, avatar, bounds } = host.world;
  const names = new WeakMap<RAPIER.Shape, string>();
  let named = 0;

  function nameOf(shape: RAPIER.Shape): string {
    const name = names.get(shape) ?? `${epoch}:${named++}`;
    names.set(shape, name);
    return name;
  }

  function aim(ray: Ray): Target | null {
    // A player inside a zone wants to see through it, so colliders around the eye are skipped.
    const around = new Set(overlapping(physics, { center: ray.origin, radius: 0.01 }, EVERYTHING));
    const hit = castRay(physics, ray, EVERYTHING, (owner) => owner.kind !== "player" && !around.has(owner));
    const { owner, distance = ray.length } = hit ?? {};
    let target = owner?.kind === "entity" ? { slot: owner.instance.key, node: owner.node, distance } : null;
    // Scenery has no collider, so its bounds stand in.
    for (const [index, archetype] of archetypes.entries()) {
      if (index === avatar || hasColliders(archetype) || archetype.form.kind === "compound") continue;
      for (const slot of instances[index] ?? []) {
        if (table.has(slot, Flag.worn)) continue;
        const far = distanceTo(bounds[index] as Bounds, table.transform(slot), ray);
        if (far < (target?.distance ?? distance)) target = { slot, node: -1, distance: far };
      }
    }
    return target;
  }

  function describeTarget({ slot, node, distance }: Target): Aimed {
    const { position: _, ...entity } = host.summaryOf(slot);
    const part = node < 0 ? "" : host.registry.partAt(slot, node);
    const all = detailsOf(slot);
    const details = all
      .slice(0, DETAILS.count)
      .map(
        ([name, value]) =>
          [name, value.length > DETAILS.length ? `${value.slice(0, DETAILS.length)}…` : value] as const,
      );
    if (all.length > DETAILS.count) details.push(["not shown", `${all.length - DETAILS.count} more`]);
    return { ...entity, part, spawner: host.mods[table.owner(slot)]?.id ?? null, distance, details };
  }

  return (playerId, { eye, direction, known }) => {
    const self = players.byId(playerId)?.number;
    const isOther = (owner: Owner): boolean => owner.kind !== "player" || owner.key !== self;
    const target = aim({ origin: eye, direction: vec.normalize(direction), length: SIGHT_METRES });
    const found = piecesIn(physics, { center: eye, radius: SIGHT_METRES }, EVERYTHING);
    const near = [...found.colliders.map((collider) => placedPieceOf(physics, collider)), ...found.culled]
      .filter(({ owner }) => isOther(owner))
      .sort((a, b) => vec.distance(a.position, eye) - vec.distance(b.position, eye));

    const had = new Set(known);
    const shapes: Record<string, SeenShape> = {};
    let room = MAX_MESH_NUMBERS;
    const colliders = near.slice(0, MAX_COLLIDERS).flatMap((piece): SeenCollider[] => {
      const { owner, position, rotation } = piece;
      const shape = nameOf(piece.shape);
      if (!had.has(shape) && !shapes[shape]) {
        const described = room > 0 && describeShape(piece.shape);
        if (!described) return [];
        shapes[shape] = described;
        if (described.kind === "mesh") room -= described.positions.length + described.indices.length;
      }
      const place = { shape, position, rotation };
      if (owner.kind !== "entity") return [{ ...place, kind: owner.kind, invisible: false, aimed: false }];
      const { key, traits } = owner.instance;
      const kind = !traits.solid ? "zone" : traits.dynamic ? "dynamic" : "solid";
      const invisible = !table.read(key).visible;
      return [{ ...place, kind, invisible, aimed: key === target?.slot && owner.node === target.node }];
    });
    return {
      colliders,
      omitted: Math.max(0, near.length - MAX_COLLIDERS),
      shapes,
      lines: linesNear(eye),
      aimed: target && describeTarget(target),
    };
  };
}

function placedPieceOf(physics: Physics, collider: RAPIER.Collider): PlacedPiece {
  const [position, rotation] = [fromVector(collider.translation()), fromRotation(collider.rotation())];
  return { owner: physics.ownerOf(collider), shape: collider.shape, position, rotation };
}

/** The distance along the ray at which it enters the box, or Infinity. */
function distanceTo({ min, max }: Bounds, transform: ArrayLike<number>, ray: Ray): number {
  const back = inverse(readQuat(transform, ROTATION));
  const scale: Vec3 = readVec3(transform, SCALE);
  const origin = vec.rotate(vec.sub(ray.origin, readVec3(transform, 0)), back);
  const direction = vec.rotate(ray.direction, back);
  let [enters, leaves] = [-Infinity, Infinity];
  for (const axis of [0, 1, 2] as const) {
    const first = (min[axis] * scale[axis] - origin[axis]) / direction[axis];
    const second = (max[axis] * scale[axis] - origin[axis]) / direction[axis];
    enters = Math.max(enters, Math.min(first, second));
    leaves = Math.min(leaves, Math.max(first, second));
  }
  return enters > 0 && enters <= leaves ? enters : Infinity;
}
