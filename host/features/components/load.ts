import type { ComponentDefinition, FieldValues } from "../../../sdk/component-changes.ts";
import type { BuildState, LoadStep } from "../../content/loading/load-step.ts";
import type { ModsById } from "../../content/order/load-order.ts";
import { type NameKind, resolveName } from "../../content/resolve-name.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { isError } from "../../formats/diagnostic.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import { quote } from "../../formats/wording.ts";
import { COMPONENTS, type DeclaredComponent, readGivenValues } from "./declare.ts";
import { declareComponentTypes } from "./typings.ts";

/** By the component's full name: the values that an archetype gives in place of the defaults. */
type GivenComponents = Readonly<Record<string, FieldValues>>;

declare module "../../content/content.ts" {
  interface Content {
    readonly components: {
      /** In load order. */
      readonly declared: readonly ComponentDefinition[];
      /** By the archetype's full name, for those that have any. */
      readonly given: ReadonlyMap<string, GivenComponents>;
      /** By mod id: the ids in its `[wants]`, whether or not those mods are enabled. */
      readonly wants: ReadonlyMap<string, readonly string[]>;
    };
  }
}

const KIND: NameKind<DeclaredComponent> = { kind: "component", declaredIn: (mod) => mod.manifest.get(COMPONENTS) };

export const componentsStep: LoadStep = {
  tables: [COMPONENTS],
  typings: declareComponentTypes,

  link({ enabled }) {
    checkArchetypes(enabled);
    return ![...enabled.values()].some((mod) => mod.diagnostics.some(isError));
  },

  build(load) {
    const mods = load.content.mods.flatMap(({ id }) => load.loadable.enabled.get(id) ?? []);
    const declared = mods.flatMap((mod) =>
      KIND.declaredIn(mod).map(({ id, ...rest }) => ({ name: `${mod.id}/component/${id}`, mod: mod.id, ...rest })),
    );
    const wants = new Map(mods.map(({ id, manifest }) => [id, manifest.wants.map((want) => want.id)]));
    load.content = { ...load.content, components: { declared, given: mergeTables(load), wants } };
  },

  validate(mods) {
    checkArchetypes(new Map(mods.filter((mod) => !mod.diagnostics.some(isError)).map((mod) => [mod.id, mod])));
    return [];
  },
};

/** Adds the faults to each mod's own diagnostics. */
function checkArchetypes(mods: ModsById): void {
  for (const mod of mods.values()) {
    for (const { node } of [...mod.manifest.archetypes, ...mod.manifest.archetypePatches]) {
      if (!node.document.isFull) readGiven(node, mod, mods);
    }
  }
}

/** Reads the `components` key of an archetype or a patch. */
function readGiven(table: TomlNode, from: InstalledMod, enabled: ModsById): GivenComponents {
  const given: Record<string, FieldValues> = {};
  for (const entry of tableEntries(table.child("components"))) {
    const found = table.document.isFull ? null : resolveName(entry.key, KIND, from, enabled);
    if (!found) continue;
    if ("code" in found) entry.report(found, "key");
    else if (found.name in given) {
      const message = `the component ${quote(found.item.id)} is given twice`;
      entry.report({ code: "duplicate-id", message, hint: "keep one of its two names" }, "key");
    } else given[found.name] = readGivenValues(entry, found.item);
  }
  return given;
}

/** Archetypes that begin with the same tables share the result, so a base is merged once however many extend it. */
function mergeTables({ archetypeTables, loadable: { enabled } }: BuildState): Map<string, GivenComponents> {
  const none: GivenComponents = {};
  const results = new Map<GivenComponents, Map<unknown, GivenComponents>>();
  const byArchetype = new Map<string, GivenComponents>();
  for (const [archetype, tables] of archetypeTables) {
    const merged = tables.reduce((before, { mod, node }) => {
      const [from, written] = [enabled.get(mod), node.child("components").value];
      if (!from || written === undefined) return before;
      const known = getOrCreate(results, before, () => new Map());
      return getOrCreate(known, written, () => merge(before, readGiven(node, from, enabled)));
    }, none);
    if (merged !== none) byArchetype.set(archetype, merged);
  }
  return byArchetype;
}

function merge(earlier: GivenComponents, later: GivenComponents): GivenComponents {
  const changed = Object.entries(later).map(([name, values]) => [name, { ...earlier[name], ...values }]);
  return { ...earlier, ...Object.fromEntries(changed) };
}
