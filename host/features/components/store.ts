import {
  type ComponentChange,
  type ComponentChanges,
  type ComponentDefinition,
  changeComponent,
  chargeFor,
  checkGrowth,
  type FieldValues,
  growthOf,
  readComponent,
} from "../../../sdk/component-changes.ts";
import { decodeJson, encodeJson, modOf } from "../../checkpoints/records.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import type { RecordChange } from "../../saves/records.ts";
import { Change } from "../../world/changes.ts";
import { COST } from "../../world/workload.ts";
import type { SystemContext } from "../system.ts";
import { HolderIndex } from "./holder-index.ts";

/** An entity's slot, or a player's id. */
export type Holder = number | string;

const RECORD = "player-components";

/**
 * The components of entities and players. Each stored value counts as `data` of the mod that wrote it. An entity's are in
 * its field `components`, which is changed in place so that a write does not pay for other mods' components.
 */
export class ComponentStore {
  readonly index: HolderIndex;
  readonly #host: ModHost;
  /** By player id. */
  readonly #players = new Map<string, ComponentChanges>();
  readonly #unsaved = new Set<string>();

  constructor({ host, records }: SystemContext) {
    this.#host = host;
    this.index = new HolderIndex(host.world, host.context.content.components);
    for (const [id, bytes] of records(RECORD)) {
      this.#players.set(id, decodeJson<ComponentChanges>(bytes));
      this.#chargeAll(id, 1);
    }
  }

  changeOf(holder: Holder, component: string): ComponentChange | null {
    return this.#changesOf(holder)?.[component] ?? null;
  }

  read(holder: Holder, component: ComponentDefinition): FieldValues | undefined {
    return readComponent(component, this.#givenTo(holder, component.name), this.changeOf(holder, component.name));
  }

  /** Sets checked values, or with null removes the component. An entity must be alive. Throws at the writer's limit. */
  write(writer: HostedMod, holder: Holder, component: ComponentDefinition, values: FieldValues | null): void {
    const { name, mod } = component;
    const before = this.changeOf(holder, name);
    const after = changeComponent(component, before, values, writer.id, this.#givenTo(holder, name) !== null);
    const growth = growthOf(before, after, writer.id, typeof holder === "string" ? null : mod);
    checkGrowth(writer.memory.dataSize, growth, writer.limits.totalDataKb);
    this.#replace(holder, name, after);
    // An entity's fields are in the tick's digest already.
    if (typeof holder === "string") writer.memory.writes?.push([holder, name, values]);
  }

  /** Drops what has been written in these mods' components, on every player and on every entity in the world. */
  reset(mods: readonly string[]): void {
    const { table } = this.#host.world;
    for (const holder of [...this.#players.keys(), ...[...table.slots()].filter((slot) => table.isAlive(slot))]) {
      for (const name in this.#changesOf(holder)) if (mods.includes(modOf(name))) this.#replace(holder, name, null);
    }
  }

  /** Call when a new entity has been given its saved components. */
  restored(slot: number): void {
    this.#chargeAll(slot, 1);
    for (const [name, { has }] of Object.entries(this.#changesOf(slot) ?? {})) {
      if (has !== (this.#givenTo(slot, name) !== null)) this.index.toggled(slot, name, has);
    }
  }

  /** The entity's components stay readable. */
  despawned(slot: number): void {
    this.#chargeAll(slot, -1);
    this.index.despawned(slot);
  }

  /** Charges the writers for putting the holder's components into a checkpoint. */
  chargeForSaving(holder: Holder): void {
    const host = this.#host;
    const changes = this.#changesOf(holder);
    for (const name in changes) {
      chargeFor(changes[name] ?? null, null, (by, size) => {
        const writer = host.named(by);
        if (writer) host.world.workload.add(writer.index, size * COST.savedByte);
      });
    }
  }

  savePlayers(records: RecordChange[]): void {
    const { players } = this.#host.world;
    for (const { id } of this.#players.size > 0 ? players.unsaved : []) {
      if (players.byId(id) || !this.#players.has(id)) continue;
      // The world has forgotten this player, who has been away longest.
      this.#chargeAll(id, -1);
      this.#players.delete(id);
      this.#unsaved.add(id);
    }
    for (const id of this.#unsaved) {
      const changes = this.#players.get(id);
      records.push([RECORD, id, changes ? encodeJson(changes) : null]);
      this.chargeForSaving(id);
    }
    this.#unsaved.clear();
  }

  #changesOf(holder: Holder): ComponentChanges | null | undefined {
    return typeof holder === "string" ? this.#players.get(holder) : this.#host.world.table.read(holder).components;
  }

  #givenTo(holder: Holder, component: string): FieldValues | null {
    return typeof holder === "string" ? null : this.index.givenBy(this.#host.world.table.family(holder), component);
  }

  #replace(holder: Holder, name: string, after: ComponentChange | null): void {
    const changes = this.#openForWriting(holder);
    const before = changes[name] ?? null;
    if (after) changes[name] = after;
    else delete changes[name];
    this.#charge(holder, name, before, -1);
    this.#charge(holder, name, after, 1);
    if (typeof holder === "string" || before?.has === after?.has) return;
    const isGiven = this.#givenTo(holder, name) !== null;
    const has = after?.has ?? isGiven;
    if (has !== (before?.has ?? isGiven)) this.index.toggled(holder, name, has);
  }

  /** Marks the holder as changed, and returns its components. */
  #openForWriting(holder: Holder): ComponentChanges {
    if (typeof holder === "string") {
      this.#unsaved.add(holder);
      return getOrCreate(this.#players, holder, () => ({}));
    }
    const { world } = this.#host;
    const { table } = world;
    // In the owner's name, because otherwise any mod could make the owner read its entity again.
    if (!table.read(holder).components) world.setField(holder, "components", {}, table.owner(holder));
    table.changes.mark(holder, Change.private);
    return table.read(holder).components as ComponentChanges;
  }

  #chargeAll(holder: Holder, sign: 1 | -1): void {
    const changes = this.#changesOf(holder);
    for (const name in changes) this.#charge(holder, name, changes[name] ?? null, sign);
  }

  #charge(holder: Holder, name: string, change: ComponentChange | null, sign: 1 | -1): void {
    chargeFor(change, typeof holder === "string" ? null : modOf(name), (by, size) => {
      const writer = this.#host.named(by);
      if (writer) writer.memory.dataSize += sign * size;
    });
  }
}
