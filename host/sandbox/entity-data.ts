import { Change } from "../world/changes.ts";
import type { HostedMod, Sandbox } from "./hosted-mod.ts";
import type { ModEntityData } from "./mod-memory.ts";

/** An entity's id, and the mod that gave it. */
export interface GivenId {
  readonly mod: string;
  readonly id: string;
}

/** Tracks which mods have an id or data on each entity. The values themselves are in each mod's memory. */
export class EntityDataIndex {
  readonly #host: Sandbox;
  /** By slot: the mods, besides its owner, that have an id or data on it. */
  readonly #others = new Map<number, Set<HostedMod>>();
  #changedIds: Map<number, GivenId> | undefined;

  constructor(host: Sandbox) {
    this.#host = host;
  }

  set(mod: HostedMod, slot: number, change: Partial<ModEntityData>): void {
    const { table } = this.#host.world;
    mod.memory.setEntityData(slot, change);
    if (table.owner(slot) !== mod.index)
      this.#others.set(slot, (this.#others.get(slot) ?? new Set<HostedMod>()).add(mod));
    else if (change.id !== undefined) this.#changedIds?.set(table.uid(slot), { mod: mod.id, id: change.id });
    table.changes.mark(slot, Change.private);
  }

  /** For the harness. Changes are collected only after the first call. */
  takeChangedIds(): [uid: number, id: GivenId][] {
    const { table } = this.#host.world;
    const all = (): [number, GivenId][] =>
      this.#host.mods.flatMap(({ id: mod, entities, memory }) =>
        [...memory.entityData]
          .filter(([slot]) => entities.has(slot))
          .map(([slot, { id }]): [number, GivenId] => [table.uid(slot), { mod, id }]),
      );
    const changed = [...(this.#changedIds ?? all())];
    this.#changedIds = new Map();
    return changed;
  }

  /** The mods that may have an id or data on it. */
  modsOf(slot: number): HostedMod[] {
    const owner = this.#host.mods[this.#host.world.table.owner(slot)];
    return [...(owner ? [owner] : []), ...(this.#others.get(slot) ?? [])];
  }

  /** Call before the slot is reused. */
  release(slot: number): void {
    for (const mod of this.modsOf(slot))
      if (mod.memory.entityData.has(slot)) mod.memory.setEntityData(slot, { id: "", data: null });
    this.#others.delete(slot);
  }
}
