import type { Fault } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import type { Located } from "../../formats/toml/fields.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote } from "../../formats/wording.ts";
import { CONTENT_LIMITS } from "../content-limits.ts";
import type { ArchetypeKeys } from "../manifest/manifest.ts";
import { inLoadOrder, type ModsById } from "../order/load-order.ts";
import { resolveName } from "../resolve-name.ts";
import type { InstalledMod } from "../workshop.ts";
import type { PatchPass } from "./assignments.ts";

/** A declaration or a patch. */
export interface ArchetypeTable {
  /** The id of the mod that wrote it. */
  readonly mod: string;
  readonly node: TomlNode;
  readonly keys: ArchetypeKeys;
  readonly pass: PatchPass;
  /** The id of the mod that declares the archetype that it was written for. */
  readonly declarer: string;
}

export interface LinkedArchetype {
  /** In full. */
  readonly name: string;
  readonly declaration: ArchetypeTable;
  /** Its own, in load order. */
  readonly patches: readonly ArchetypeTable[];
  /** What it extends, the nearest first. */
  readonly bases: readonly LinkedArchetype[];
  /** Its base's tables, its declaration, and its patches. A later one outranks an earlier. */
  readonly tables: readonly ArchetypeTable[];
}

export interface LinkedArchetypes {
  /** By full name, in load order and then in their manifest's order. */
  readonly archetypes: ReadonlyMap<string, LinkedArchetype>;
  /** The full names of those that are left out, because what they extend is absent. */
  readonly absent: ReadonlySet<string>;
}

interface Draft {
  readonly name: string;
  readonly mod: InstalledMod;
  readonly declaration: ArchetypeTable;
  readonly base: Located<string> | undefined;
  readonly patches: ArchetypeTable[];
}

const ARCHETYPE = { kind: "archetype", declaredIn: ({ manifest }: InstalledMod) => manifest.archetypes };
const MOST_NAMED_IN_CIRCLE = 20;

/**
 * Finds the base and the patches of each archetype of `mods`, which are in load order. Only the faults of `checked`
 * mods are reported, each in the manifest of the mod that wrote the name.
 */
export function linkArchetypes(mods: ModsById, checked: ModsById = new Map()): LinkedArchetypes {
  const drafts = new Map<string, Draft>();
  for (const mod of mods.values()) {
    for (const { id, node, keys, base } of mod.manifest.archetypes) {
      const name = `${mod.id}/archetype/${id}`;
      const declaration = { mod: mod.id, node, keys, pass: "plain", declarer: mod.id } as const;
      drafts.set(name, { name, mod, declaration, base, patches: [] });
    }
  }

  const faultCounts = new Map<InstalledMod, number>();
  function report(mod: InstalledMod, node: TomlNode, fault: Fault): undefined {
    faultCounts.set(mod, (faultCounts.get(mod) ?? 0) + 1);
    if (checked.has(mod.id)) node.report(fault);
  }

  function find(mod: InstalledMod, { value, node }: Located<string>): Draft | undefined {
    // The search for a spelling suggestion is slow, so it stops when no more faults would be shown.
    if ((faultCounts.get(mod) ?? 0) > MOST_FAULTS_PER_FILE) return undefined;
    const found = resolveName(value, ARCHETYPE, mod, mods);
    return found && "code" in found ? report(mod, node, found) : drafts.get(found?.name ?? "");
  }

  for (const mod of mods.values()) {
    for (const { node, keys, target } of mod.manifest.archetypePatches) {
      const draft = find(mod, target);
      if (!draft) continue;
      const most = CONTENT_LIMITS.patchesPerTarget;
      if (draft.patches.at(-most)?.mod === mod.id) {
        const message = `this mod has more than ${most} patches for ${quote(target.value)}`;
        report(mod, target.node, { code: "mod-too-large", message, hint: "merge them into one" });
      } else draft.patches.push({ mod: mod.id, node, keys, pass: "update", declarer: draft.mod.id });
    }
  }

  /** Null for an archetype that is left out. */
  const linked = new Map<Draft, LinkedArchetype | null>();

  /** `base` is null if it is left out, and undefined if the archetype extends nothing. */
  function link(draft: Draft, base: LinkedArchetype | null | undefined): LinkedArchetype | null {
    if (base === null) return null;
    const { name, mod, declaration, patches } = draft;
    const bases = base ? [base, ...base.bases] : [];
    const most = CONTENT_LIMITS.extendsDeep;
    if (bases.length <= most)
      return { name, declaration, patches, bases, tables: [...(base?.tables ?? []), declaration, ...patches] };
    const message = `${quote(name)} is more than ${most} steps of "extends" away from its first base`;
    const hint = "extend an archetype that is nearer to the start of the chain";
    return report(mod, declaration.node.child("extends"), { code: "extends-too-deep", message, hint }) ?? null;
  }

  function reportCircle(circle: readonly Draft[]): void {
    const names = circle.slice(0, MOST_NAMED_IN_CIRCLE).map(({ name }) => name);
    const path = [...names, ...(circle.length > names.length ? ["…"] : []), names[0]].join(" -> ");
    const message = `these archetypes extend each other in a circle: ${path}`;
    const fault = { code: "extends-cycle", message, hint: 'remove "extends" from one, and give it a scene or a shape' };
    // Once for each mod, at its first archetype in the circle.
    for (const { mod, declaration } of new Map(circle.toReversed().map((each) => [each.mod, each])).values())
      report(mod, declaration.node.child("extends"), fault);
  }

  for (const first of drafts.values()) {
    // Climbs until it meets an archetype that is done, and links on the way back, so each is visited once.
    const climbed = new Set<Draft>();
    let [at, base]: [Draft | undefined, LinkedArchetype | null | undefined] = [first, undefined];
    while (at && !linked.has(at) && !climbed.has(at)) {
      climbed.add(at);
      base = at.base ? null : undefined;
      at = at.base && find(at.mod, at.base);
    }
    const path = [...climbed];
    if (at && climbed.has(at)) reportCircle(path.slice(path.indexOf(at)));
    else if (at) base = linked.get(at);
    for (const draft of path.reverse()) {
      base = link(draft, base);
      linked.set(draft, base);
    }
  }

  const [archetypes, absent] = [new Map<string, LinkedArchetype>(), new Set<string>()];
  for (const [name, draft] of drafts) {
    const archetype = linked.get(draft);
    if (archetype) archetypes.set(name, archetype);
    else absent.add(name);
  }
  return { archetypes, absent };
}

/** The mods whose manifests are needed to link the archetypes that these mods can name, and these mods themselves. */
export function modsBehind(mods: readonly InstalledMod[], get: (id: string) => InstalledMod | undefined): ModsById {
  const found = new Map(mods.map((mod) => [mod.id, mod]));
  const roots = new Set(mods);
  for (const mod of found.values()) {
    const { archetypes, archetypePatches, needs, wants } = mod.manifest;
    if (!roots.has(mod) && archetypePatches.length === 0 && !archetypes.some(({ base }) => base)) continue;
    for (const { id } of [...needs, ...wants]) {
      const other = found.get(id) ?? get(id);
      if (other) found.set(id, other);
    }
  }
  return inLoadOrder(found);
}
