import { isDeepStrictEqual } from "node:util";
import { vec } from "../../../sdk/vectors.ts";
import type { Scene } from "../../formats/gltf/scene.ts";
import { addTo } from "../../formats/multimap.ts";
import type { Shape } from "../content.ts";
import { behaviourOf, formOf } from "../manifest/archetype-keys.ts";
import type { ArchetypeTable, LinkedArchetype } from "./link-archetypes.ts";
import { type AssetsOf, type KeyAssignment, MergedKeys } from "./merged-keys.ts";

/** The ways in which an instance gives the host work. A saving in one does not make up for a rise in another. */
type Costs = ReturnType<typeof costsOf>;

/** A collider may grow by this factor at no charge, since a new look rarely has exactly the old one's size. */
const FREE_GROWTH = 2;
const SENDS = { static: 0, dynamic: 1, "high-frequency": 2 } as const;

/** The last mod whose patch raised a cost that ends up higher than it would be without other mods' patches. */
export function findPayer(archetype: LinkedArchetype, assetsOf: AssetsOf): string | undefined {
  const { tables } = archetype;
  const isForeign = (table: ArchetypeTable): boolean => isOthersPatch(table, archetype);
  if (!tables.some(isForeign)) return undefined;
  const own = tables.filter((table) => !isForeign(table));
  const result = new MergedKeys(tables, assetsOf);
  const [unpatched, patched] = [costsOf(new MergedKeys(own, assetsOf)), costsOf(result)];
  const raised = findRaised(unpatched, patched);
  if (raised.length === 0) return findComponentGiver(archetype, assetsOf);

  // The tables are applied again one by one, without the patches' values that do not last.
  const lasting = new Map<ArchetypeTable, KeyAssignment[]>();
  for (const each of result.assignments.all) {
    const lasts = !isForeign(each.table) || isDeepStrictEqual(each.value, result.assignments.last(each.field)?.value);
    if (lasts) addTo(lasting, each.table, each);
  }
  const merged = new MergedKeys([], assetsOf);
  let payer: ArchetypeTable | undefined;
  for (const [table, assignments] of lasting) {
    const before = costsOf(merged);
    merged.assignments.add(assignments);
    const after = costsOf(merged);
    if (isForeign(table) && raised.some((cost) => after[cost] > before[cost])) payer = table;
    // A third mod that makes its extension costlier must not pass that cost on to the patching mod.
    else if (payer && !isForeign(table) && table.mod !== payer.declarer && findRaised(before, after).length > 0)
      return undefined;
  }
  // A patch's collider may cost nothing until an extending archetype gives it a model.
  const collider = result.assignments.last("collider")?.table;
  return payer?.mod ?? (collider && isForeign(collider) ? collider.mod : undefined);
}

function findRaised(before: Costs, after: Costs): (keyof Costs)[] {
  return (Object.keys(after) as (keyof Costs)[]).filter(
    (cost) => after[cost] > before[cost] * (cost === "width" ? FREE_GROWTH : 1),
  );
}

/** The last mod whose patch gives the archetype another mod's component, so that that mod's queries find its instances. */
function findComponentGiver(archetype: LinkedArchetype, assetsOf: AssetsOf): string | undefined {
  const { all } = new MergedKeys([], assetsOf).withComponents(archetype.tables).assignments;
  const componentOf = ({ field }: KeyAssignment): string | undefined => field.split(".")[0];
  const known = new Set(all.filter(({ table }) => !isOthersPatch(table, archetype)).map(componentOf));
  return all.findLast((each) => !known.has(componentOf(each)) && !each.field.startsWith(`${each.mod}/`))?.mod;
}

export function isOthersPatch({ mod, declarer }: ArchetypeTable, { declaration }: LinkedArchetype): boolean {
  return mod !== declarer && mod !== declaration.mod;
}

function costsOf({ keys, scene }: MergedKeys) {
  const { solid, contact, interact, body, replication } = behaviourOf(keys);
  const form = solid || contact || interact || body === "dynamic" ? formOf(keys) : undefined;
  const collider = form?.kind === "scene" ? form.collider : undefined;
  const triangles = collider === "mesh" || collider === "hull" ? (scene?.triangles ?? 0) : 0;
  return {
    solid: Number(solid),
    contact: Number(contact),
    dynamic: Number(body === "dynamic"),
    sends: SENDS[replication],
    colliders: collider && collider !== "sphere" ? countMeshNodes(scene) : Number(form !== undefined),
    triangles,
    meshTriangles: collider === "mesh" ? triangles : 0,
    width: form ? widthOf(form.kind === "shape" ? form.shape : scene) : 0,
  };
}

const meshNodeCounts = new WeakMap<Scene, number>();

function countMeshNodes(scene: Scene | undefined): number {
  if (!scene) return 0;
  const count = meshNodeCounts.get(scene) ?? scene.nodes.filter(({ mesh }) => mesh >= 0).length;
  meshNodeCounts.set(scene, count);
  return count;
}

function widthOf(form: Shape | Scene | undefined): number {
  if (!form) return 0;
  if ("nodes" in form) return form.drawnBounds ? Math.max(...vec.sub(form.drawnBounds.max, form.drawnBounds.min)) : 0;
  if (form.kind === "box") return Math.max(...form.size);
  if (form.kind === "cylinder") return Math.max(form.radius * 2, form.height);
  return form.radius * 2 + (form.kind === "capsule" ? form.length : 0);
}
