import { ZERO } from "../../../../sdk/vectors.ts";
import type { Archetype } from "../../../content/content.ts";
import { DEFAULT_BEHAVIOUR } from "../../../content/manifest/manifest.ts";
import { familyName, type MapProp } from "../../../content/props.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import type { BuiltProp, ObjectKind } from "./built-prop.ts";

/**
 * Adds to the declared archetypes one for each kind, which is what scripts see, and one for each prop that is an object
 * or a shape, which is what physics and peers see.
 */
export function deriveArchetypes(
  declared: readonly Archetype[],
  kinds: readonly ObjectKind[],
  built: readonly BuiltProp[],
): { archetypes: Archetype[]; props: MapProp[] } {
  const archetypes = [...declared];
  const indices = new Map(declared.map(({ name }, index) => [name, index]));
  const dynamic = new Set(
    built.flatMap(({ archetype }) => (archetype.body === "dynamic" ? familyName(archetype.name) : [])),
  );

  function familyOf({ name: own, mod }: ObjectKind | Archetype): number {
    const name = familyName(own);
    return getOrCreate(indices, name, () => {
      const form = { kind: "compound", pieces: [], bounds: { min: ZERO, max: ZERO } } as const;
      const body = dynamic.has(name) ? "dynamic" : "scripted";
      return archetypes.push({ ...DEFAULT_BEHAVIOUR, name, mod, form, body, solid: false }) - 1;
    });
  }

  for (const kind of kinds) familyOf(kind);
  const props = built.map(({ key, archetype, position, yaw, scale, object }): MapProp => {
    const index = indices.get(archetype.name) ?? archetypes.push({ ...archetype, family: familyOf(archetype) }) - 1;
    return { key, archetype: index, position, yaw, scale, object };
  });
  return { archetypes, props };
}
