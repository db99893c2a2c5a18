import type { FieldValues } from "../../../sdk/component-changes.ts";
import type { Archetype, Content } from "../../content/content.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { World } from "../../world/world.ts";

/** By archetype index: slots of live entities. */
type Groups = Map<number, Set<number>>;

/**
 * Finds the entities that have a component, at a cost in proportion to their number. For an archetype that gives the
 * component, it uses the world's own set of instances, so a spawn adds to no set here.
 */
export class HolderIndex {
  readonly #world: World;
  /** By archetype index, and then by component. */
  readonly #given: readonly (Readonly<Record<string, FieldValues>> | undefined)[];
  /** By component. It lists only archetypes that have instances. */
  readonly #groups = new Map<string, Groups>();
  /** By archetype index, and then by a component that it gives: how many instances have had it removed, if any. */
  readonly #removals = new Map<number, Map<string, number>>();

  constructor(world: World, { given }: Content["components"]) {
    this.#world = world;
    this.#given = world.archetypes.map(({ name }: Archetype) => given.get(name));
  }

  /** The values that the archetype gives, or null if it lacks the component. */
  givenBy(archetype: number, component: string): FieldValues | null {
    return this.#given[archetype]?.[component] ?? null;
  }

  has(slot: number, component: string): boolean {
    const { table } = this.#world;
    return table.read(slot).components?.[component]?.has ?? this.givenBy(table.family(slot), component) !== null;
  }

  /** Every holder of the component. Up to three in four of a group may have had it removed, so test each with `has`. */
  groupsOf(component: string): Groups {
    return getOrCreate(this.#groups, component, () => new Map());
  }

  spawned(slot: number): void {
    const archetype = this.#world.table.family(slot);
    if (!this.#given[archetype]) return;
    const instances = this.#instancesOf(archetype);
    if (instances.size === 1) for (const name in this.#given[archetype]) this.groupsOf(name).set(archetype, instances);
    for (const name of this.#removals.get(archetype)?.keys() ?? []) this.#updateGiven(slot, name, true, 0);
  }

  despawned(slot: number): void {
    const { table } = this.#world;
    const archetype = table.family(slot);
    for (const name in table.read(slot).components) {
      if (!this.givenBy(archetype, name)) this.#updateAdded(slot, name, false);
    }
    if (!this.#given[archetype]) return;
    for (const name of this.#removals.get(archetype)?.keys() ?? [])
      this.#updateGiven(slot, name, false, this.has(slot, name) ? 0 : -1);
    if (this.#instancesOf(archetype).size > 0) return;
    for (const name in this.#given[archetype]) this.groupsOf(name).delete(archetype);
  }

  /** Call when a live entity has gained or lost the component. */
  toggled(slot: number, component: string, has: boolean): void {
    if (this.givenBy(this.#world.table.family(slot), component)) this.#updateGiven(slot, component, has, has ? -1 : 1);
    else this.#updateAdded(slot, component, has);
  }

  #updateAdded(slot: number, component: string, has: boolean): void {
    const [groups, archetype] = [this.groupsOf(component), this.#world.table.family(slot)];
    if (has) getOrCreate(groups, archetype, () => new Set()).add(slot);
    else if (groups.get(archetype)?.delete(slot) && groups.get(archetype)?.size === 0) groups.delete(archetype);
  }

  /** While most of an archetype's instances have had the component removed, the others are kept in a set of their own. */
  #updateGiven(slot: number, component: string, has: boolean, moreRemoved: number): void {
    const archetype = this.#world.table.family(slot);
    const [groups, instances] = [this.groupsOf(component), this.#instancesOf(archetype)];
    const removals = getOrCreate(this.#removals, archetype, () => new Map());
    const removed = (removals.get(component) ?? 0) + moreRemoved;
    if (removed > 0) removals.set(component, removed);
    else removals.delete(component);

    const group = groups.get(archetype) as Set<number>;
    if (removed <= instances.size / 2) groups.set(archetype, instances);
    else if (group !== instances) group[has ? "add" : "delete"](slot);
    else if (removed > instances.size * 0.75)
      groups.set(archetype, new Set([...instances].filter((each) => this.has(each, component))));
  }

  #instancesOf(archetype: number): Set<number> {
    return this.#world.instances[archetype] as Set<number>;
  }
}
