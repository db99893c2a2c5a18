import type { Fault } from "../formats/diagnostic.ts";
import type { Scene } from "../formats/gltf/scene.ts";
import { boundsOf } from "../formats/vectors.ts";
import { quote } from "../formats/wording.ts";
import { behaviourOf, formOf } from "./manifest/archetype-keys.ts";
import type { ArchetypeKeys } from "./manifest/manifest.ts";

/**
 * A body is tested against every triangle near it, in every step. On a mesh this fine, a few crates take a whole tick.
 * A small mesh has too few triangles for that, however fine they are.
 */
const TOO_FINE = { triangles: 20_000, perSquareMetre: 250 } as const;

/** `width` is the longest side of the mesh's bounds, in metres. */
export function isTooFine(triangles: number, width: number): boolean {
  return triangles >= TOO_FINE.triangles && triangles / width ** 2 >= TOO_FINE.perSquareMetre;
}

/** A warning if an archetype with these keys is solid, and collides as a mesh that is too fine. */
export function findFineCollider(keys: ArchetypeKeys, scene: Scene): Fault | undefined {
  const form = formOf(keys);
  const isSolidMesh = form?.kind === "scene" && form.collider === "mesh" && behaviourOf(keys).solid;
  return isSolidMesh ? findFineMesh(scene, 'simplify it, or write collider = "hull" or "box"') : undefined;
}

/** A warning about the first of a scene's meshes that is too fine to collide with. */
export function findFineMesh({ nodes, meshes }: Scene, hint: string): Fault | undefined {
  const scales: number[] = [];
  for (const node of nodes) {
    const scale = (scales[node.parent] ?? 1) * Math.max(...node.scale.map(Math.abs));
    scales.push(scale);
    const mesh = meshes[node.mesh];
    const triangles = (mesh?.indices.length ?? 0) / 3;
    if (!mesh || triangles < TOO_FINE.triangles) continue;
    const { min, max } = boundsOf(mesh.positions);
    const width = scale * Math.max(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
    if (!isTooFine(triangles, width)) continue;
    const subject = node.name === "" ? "a mesh" : `the mesh ${quote(node.name)}`;
    const message = `${subject} has ${triangles} triangles within ${Number(width.toPrecision(2))} m, which is too fine for bodies to rest on`;
    return { severity: "warning", code: "fine-mesh", message, hint };
  }
  return undefined;
}
