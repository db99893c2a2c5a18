import type { Fault } from "../../formats/diagnostic.ts";
import { PartIndex } from "../../formats/gltf/part-paths.ts";
import type { Scene } from "../../formats/gltf/scene.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { quote } from "../../formats/wording.ts";
import { findFineCollider } from "../fine-mesh.ts";
import { findSurprises, type Surprise } from "../manifest/archetype-keys.ts";
import type { ModsById } from "../order/load-order.ts";
import type { LinkedArchetype } from "./link-archetypes.ts";
import { type AssetsOf, MergedKeys } from "./merged-keys.ts";

const MOST_LISTED = 8;

/** Warns of what bases and patches make of archetypes. A declaration that stands alone was checked as it was read. */
export function checkArchetypes(archetypes: Iterable<LinkedArchetype>, mods: ModsById, assetsOf: AssetsOf): void {
  /** By the old model and the new one, since many patches may swap the same two. */
  const losses = new Map<Scene, Map<Scene | undefined, string>>();
  for (const archetype of archetypes) {
    const { name, tables, patches, declaration, bases } = archetype;
    if (tables.length === 1) continue;
    new MergedKeys(patches, assetsOf).withComponents(patches).assignments.warnOfConflicts(name, mods);
    // A mod knows what its own script needs of its own extensions.
    const changes = bases.some((base) => base.declaration.mod !== declaration.mod)
      ? [declaration, ...patches]
      : patches;
    const merged = new MergedKeys(tables.slice(0, tables.length - changes.length), assetsOf);
    let old = merged.scene;
    for (const patch of changes) {
      merged.apply(patch);
      const key = patch.keys.scene ? "scene" : patch.keys.shape && "shape";
      const from = old;
      if (patch === declaration) old = merged.scene;
      if (!from || !key) continue;
      const byNew = getOrCreate(losses, from, () => new Map());
      const lost = getOrCreate(byNew, merged.scene, () => describeLosses(from, merged.scene));
      if (lost !== "") patch.node.child(key).report(lossFault(name, key, lost));
    }
    warnOfSurprises(archetype, merged);
  }
}

/** Each warning goes to the table that completed its cause, unless that table has been checked already. */
function warnOfSurprises({ declaration, patches, bases }: LinkedArchetype, merged: MergedKeys): void {
  const { keys, scene, assignments } = merged;
  const unchecked = bases.length > 0 ? [declaration, ...patches] : patches;
  const fine = scene && findFineCollider(keys, scene);
  const ofModel: Surprise[] = fine ? [{ keys: ["scene", "collider", "solid", "body"], fault: fine }] : [];
  for (const surprise of [...findSurprises(keys), ...ofModel]) {
    const causes = surprise.keys.flatMap((key) => assignments.last(key) ?? []);
    const table = unchecked.findLast((each) => causes.some((cause) => cause.table === each));
    causes.find((cause) => cause.table === table)?.node.report(surprise.fault, "key");
  }
}

/** What a script could name in the old model and cannot in the new one, or "". */
function describeLosses(old: Scene, next: Scene | undefined): string {
  const [oldParts, newParts] = [new PartIndex(old), new PartIndex(next ?? { nodes: [] })];
  const parts = old.nodes
    .flatMap(({ name }, node) => (name === "" ? [] : oldParts.shortestPathOf(node)))
    .filter((path) => typeof newParts.resolve(path) !== "number");
  const kept = new Set(next?.animations.map(({ name }) => name));
  const animations = old.animations.map(({ name }) => name).filter((name) => !kept.has(name));
  return [...listed("part", parts), ...listed("animation", animations)].join(", and ");
}

function listed(noun: string, all: readonly string[]): string[] {
  const names = [...new Set(all)];
  if (names.length === 0) return [];
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : "";
  return [`the ${noun}${names.length > 1 ? "s" : ""} ${names.slice(0, MOST_LISTED).map(quote).join(", ")}${more}`];
}

function lossFault(name: string, key: "scene" | "shape", lost: string): Fault {
  return {
    severity: "warning",
    code: "missing-parts",
    message: `this ${key} lacks ${lost}, which ${name} has without it`,
    hint: "use a model that has the same names: a script throws on a missing part, and a missing animation is not shown",
  };
}
