import type { Archetype } from "../../../content/content.ts";
import { GREYBOX } from "../../../content/names.ts";
import { type ModsById, matching, modsUsedBy } from "../../../content/order/load-order.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import { quote } from "../../../formats/wording.ts";
import { BLOCKS } from "../declare.ts";
import type { BlockSet, PropEntry } from "../file/map-file.ts";
import type { ObjectKind } from "../objects/built-prop.ts";
import { KindFinder } from "../objects/find-kind.ts";
import { reportProp } from "../objects/prop-pose.ts";

/** The block sets that a mod's maps can name: its own first, then those of the mods that it needs, then all others. */
export function blockSetsFor(mod: InstalledMod, enabled: ModsById): BlockSet[] {
  const needed = neededBy(mod, enabled);
  const mods = new Set([...needed, ...modsUsedBy(mod, enabled), ...enabled.values()]);
  return [...mods]
    .filter(({ manifest }) => manifest.get(BLOCKS).length > 0)
    .map((owner) => ({
      id: owner.id,
      blocks: owner.manifest.get(BLOCKS),
      ...(!needed.has(owner) && { unneeded: faultOf("these blocks belong", owner.id, mod) }),
    }));
}

/** Tells which kinds a mod can place only while a mod in its `[wants]` is enabled. */
export class UndeclaredDependencies {
  readonly #mod: InstalledMod;
  readonly #withWants: KindFinder;
  readonly #needsOnly: KindFinder;
  /** The wanted mod whose absence would take this archetype away with its base. */
  readonly #wantedBaseOf: (archetype: Archetype) => string | undefined;

  constructor(mod: InstalledMod, enabled: ModsById, kinds: readonly ObjectKind[], archetypes: readonly Archetype[]) {
    const [needed, dependencies] = [neededBy(mod, enabled), modsUsedBy(mod, enabled)];
    const finderOf = (mods: readonly InstalledMod[]) =>
      new KindFinder({ id: mod.id, dependencies: mods.map(({ id }) => id) }, kinds, archetypes);
    this.#mod = mod;
    this.#withWants = finderOf(dependencies);
    this.#needsOnly = finderOf(dependencies.filter((each) => needed.has(each)));
    const neededIds = new Set([...needed].map(({ id }) => id));
    this.#wantedBaseOf = ({ bases = [] }) =>
      bases.map((base) => archetypes[base]?.mod ?? "").find((id) => !neededIds.has(id));
  }

  faultOf(written: string): Fault | undefined {
    const [withWants, needsOnly] = [this.#withWants.find(written), this.#needsOnly.find(written)];
    if (typeof withWants === "string" || "code" in withWants || typeof needsOnly === "string") return undefined;
    if ("code" in needsOnly) return faultOf(`the kind ${quote(written)} belongs`, withWants.mod, this.#mod);
    const owner = "form" in withWants ? this.#wantedBaseOf(withWants) : undefined;
    return owner === undefined ? undefined : faultOf(`what ${quote(written)} extends belongs`, owner, this.#mod);
  }

  /** Warns at the first prop of each such kind. */
  warnOfProps(props: readonly PropEntry[]): void {
    for (const entry of new Map(props.toReversed().map((each) => [each.kind, each])).values()) {
      const fault = this.faultOf(entry.kind);
      if (fault) reportProp(entry, ["kind"], fault);
    }
  }
}

/** The mods that are enabled wherever this one is, the nearest first. */
function neededBy(mod: InstalledMod, enabled: ModsById): Set<InstalledMod> {
  const needed = new Set([mod, ...matching(mod.manifest.needs, enabled), enabled.get(GREYBOX) ?? mod]);
  for (const { manifest } of needed) for (const other of matching(manifest.needs, enabled)) needed.add(other);
  return needed;
}

function faultOf(subject: string, owner: string, { id, manifest }: InstalledMod): Fault {
  const isWanted = manifest.wants.some((want) => want.id === owner);
  return {
    severity: "warning",
    code: "unneeded-mod",
    message: `${subject} to ${owner}, which ${id} does not need, so the map fails where ${id} is installed alone`,
    hint: `${isWanted ? `move "${owner}" from [wants] to` : `add "${owner}" = "*" below`} [needs] in mod.toml`,
  };
}
