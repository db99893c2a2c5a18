import RAPIER from "@dimforge/rapier3d-compat";
import type { Owner } from "./collider-world.ts";
import type { Physics } from "./physics.ts";

/** For each mesh that the last step tested the body against: its owner, and how many of its triangles were near. */
export function nearTriangles(physics: Physics, body: RAPIER.RigidBody): [mesh: Owner, triangles: number][] {
  const { narrowPhase, colliders } = physics.world;
  const found: [Owner, number][] = [];
  for (let index = 0; index < body.numColliders(); index++) {
    const { handle } = body.collider(index);
    const others: number[] = [];
    narrowPhase.contactPairsWith(handle, (other) => others.push(other));
    for (const other of others) {
      const collider = colliders.get(other);
      if (collider?.shapeType() !== RAPIER.ShapeType.TriMesh) continue;
      // Rapier keeps a manifold for each triangle. Its wrapper would walk through them all to count them.
      const pair = narrowPhase.raw.contact_pair(handle, other);
      found.push([physics.ownerOf(collider), pair?.numContactManifolds() ?? 0]);
      pair?.free();
    }
  }
  return found;
}
