import { printToml } from "../../formats/toml/print-toml.ts";
import { rgbaHex } from "../content.ts";
import { type Explainable, type Explanation, explainField, titleOf } from "../loading/explanation.ts";
import { behaviourOf, formOf } from "../manifest/archetype-keys.ts";
import type { InstalledMod } from "../workshop.ts";
import { type Assignments, placeOf } from "./assignments.ts";
import { findPayer } from "./find-payer.ts";
import type { LinkedArchetype } from "./link-archetypes.ts";
import { type AssetsOf, COLOR_FIELD, MergedKeys } from "./merged-keys.ts";

export function explainableArchetype(archetype: LinkedArchetype, assetsOf: AssetsOf): Explainable {
  return { key: archetype.name, id: archetype.name, explain: () => explainArchetype(archetype, assetsOf) };
}

function explainArchetype(archetype: LinkedArchetype, assetsOf: AssetsOf): Explanation {
  const { name, declaration, tables, bases } = archetype;
  const { keys, assignments } = new MergedKeys(tables, assetsOf).withComponents(tables);
  const form = formOf(keys);
  const defaults = {
    ...(form?.kind === "shape"
      ? { shape: form.shape, [COLOR_FIELD]: rgbaHex(form.color) }
      : { scene: null, collider: form?.collider }),
    ...behaviourOf({}),
  };
  const values = new Map<string, unknown>(Object.entries(defaults));
  for (const { field, value } of assignments.current()) values.set(field, value);
  const fields = [...values].map(([field, value]) =>
    explainField(field, value, assignments.historyOf(field), value === null ? "by volume" : printToml(value)),
  );
  const [base] = bases;
  if (base) {
    const setBy = placeOf({ mod: declaration.mod, node: declaration.node.child("extends") });
    fields.unshift({ name: "extends", value: base.name, text: printToml(base.name), setBy, replaces: [] });
  }
  const declaredBy = placeOf(declaration);
  const payer = findPayer(archetype, assetsOf);
  const title = titleOf("archetype", name, declaredBy) + (payer ? `; its instances are charged to ${payer}` : "");
  return { title, kind: "archetype", id: name, key: name, declaredBy, fields };
}

export function explainableSettings({ id: mod, manifest }: InstalledMod, assignments: Assignments): Explainable[] {
  return assignments.current().map(({ field, value }) => {
    const key = `${mod}/setting/${field}`;
    const explain = (): Explanation => {
      const declaredBy = placeOf({ mod, node: manifest.node.child("settings").child(field) });
      const fields = [explainField(field, value, assignments.historyOf(field))];
      return { title: titleOf("setting", key, declaredBy), kind: "setting", id: key, key, declaredBy, fields };
    };
    return { key, id: key, explain };
  });
}
