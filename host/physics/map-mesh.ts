import RAPIER from "@dimforge/rapier3d-compat";
import { readVec3, type Vec3, vec } from "../../sdk/vectors.ts";
import type { TriangleMesh } from "../formats/gltf/scene.ts";
import type { ColliderWorld } from "./collider-world.ts";
import { ALL_GROUPS, CollisionLayer, colliderGroups } from "./groups.ts";

/** Rapier's shape casts grow inexact on triangles with longer sides. */
const LONGEST_SIDE = 24;
const MOST_CUTS = 200_000;
const PIECE_METRES = 64;

export function addMapCollider(physics: ColliderWorld, description: RAPIER.ColliderDesc): RAPIER.Collider {
  description.setCollisionGroups(colliderGroups(CollisionLayer.map, ALL_GROUPS));
  return physics.addCollider(description, null, { kind: "map" });
}

/** Adds a piece of the map. The flag keeps rolling and sliding bodies from catching on the triangles' inner edges. */
export function addMapMesh(
  physics: ColliderWorld,
  { positions, indices }: TriangleMesh,
  flags = RAPIER.TriMeshFlags.FIX_INTERNAL_EDGES,
): RAPIER.Collider {
  // Vertices are made relative to the piece, because 32-bit floats are too coarse far from the origin.
  const [x = 0, y = 0, z = 0] = positions;
  const centre = [Math.round(x), Math.round(y), Math.round(z)] as const;
  const local = positions.map((value, at) => value - (centre[at % 3] as number));
  return addMapCollider(physics, RAPIER.ColliderDesc.trimesh(local, indices, flags).setTranslation(...centre));
}

/** A glTF map: its large triangles are cut up, and all are sorted into pieces by where they lie. */
export function addSceneMesh(physics: ColliderWorld, { positions, indices }: TriangleMesh): void {
  const pieces = new Map<string, number[]>();
  const cornerAt = (at: number): Vec3 => readVec3(positions, (indices[at] as number) * 3);
  let large: [Vec3, Vec3, Vec3][] = [];
  const take = (a: Vec3, b: Vec3, c: Vec3, mayCut: boolean): void => {
    const [ab, bc, ca] = [vec.distance(a, b), vec.distance(b, c), vec.distance(c, a)];
    const longest = Math.max(ab, bc, ca);
    if (mayCut && longest > LONGEST_SIDE)
      large.push(longest === ab ? [a, b, c] : longest === bc ? [b, c, a] : [c, a, b]);
    else if (vec.length(vec.cross(vec.sub(b, a), vec.sub(c, a))) > 0) {
      const key = `${Math.floor(a[0] / PIECE_METRES)} ${Math.floor(a[2] / PIECE_METRES)}`;
      if (!pieces.get(key)?.push(...a, ...b, ...c)) pieces.set(key, [...a, ...b, ...c]);
    }
  };
  for (let at = 0; at < indices.length; at += 3) take(cornerAt(at), cornerAt(at + 1), cornerAt(at + 2), true);
  // Cut in rounds, so that all triangles are about equally fine if the limit is reached.
  for (let cuts = 0; large.length > 0; ) {
    const round = large;
    large = [];
    cuts += round.length;
    for (const [a, b, c] of round) {
      const middle = vec.lerp(a, b, 0.5);
      take(a, middle, c, cuts < MOST_CUTS / 2);
      take(middle, b, c, cuts < MOST_CUTS / 2);
    }
  }
  for (const corners of pieces.values()) {
    const mesh = {
      positions: new Float32Array(corners),
      indices: new Uint32Array(corners.length / 3).map((_, at) => at),
    };
    // Exporters do not all wind their floors to face up.
    addMapMesh(physics, mesh, RAPIER.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED);
  }
}
