import { TRANSFORM_SIZE } from "../../sdk/abi.ts";
import type { HostedMod } from "../sandbox/hosted-mod.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import type { RecordChange } from "../saves/records.ts";
import { Change, TRANSFORM_CHANGES } from "../world/changes.ts";
import { FIRST_AVATAR_UID, Flag } from "../world/entity-table.ts";
import { COST } from "../world/workload.ts";
import { PageMoves } from "./page-moves.ts";
import { type EntitySnapshot, encodeJson, type Leftovers, PAGE_UIDS, pageOf } from "./records.ts";
import type { SavedEntity, SavedMotion } from "./saved-forms.ts";

const MOVES = TRANSFORM_CHANGES | Change.placed;

/** Saves entities in pages of 256 uids, and writes only the pages that have changed. */
export class EntityPages {
  /** By uid: entities kept out of the world while their mod or archetype is missing. They are saved unchanged. */
  readonly dormant = new Map<number, EntitySnapshot>();
  readonly leftovers = new Map<number, Leftovers>();

  readonly #host: ModHost;
  /** The pages in which more than transforms has changed. */
  #changed = new Set<number>();
  readonly #moves = new PageMoves();

  constructor(host: ModHost) {
    this.#host = host;
  }

  /** Takes in this tick's changes. */
  collectChanges(): void {
    const { table } = this.#host.world;
    const { changes } = table;
    if (changes.kinds & MOVES) this.#moves.markMoved(changes.slots);
    if ((changes.kinds & ~MOVES) === 0) return;
    for (const slot of changes.slots) {
      if (changes.of(slot) & ~MOVES && table.uid(slot) < FIRST_AVATAR_UID) this.rewrite(table.uid(slot));
    }
  }

  /** Call before a disabled mod's entities are despawned. */
  makeDormant(mod: HostedMod): void {
    const { table } = this.#host.world;
    for (const slot of mod.entities) {
      if (!table.has(slot, Flag.worn)) this.dormant.set(table.uid(slot), this.#snapshotAt(slot));
    }
  }

  /** The entity as it would be saved, whether in the world or dormant. Undefined if it is gone. */
  snapshotOf(uid: number): EntitySnapshot | undefined {
    const slot = this.#host.world.table.slotOf(uid);
    return this.dormant.get(uid) ?? (slot === undefined ? undefined : this.#snapshotAt(slot));
  }

  /** Drops the dormant entities that this mod spawned. */
  forgetDormant(mod: string): void {
    for (const [uid, { entity }] of this.dormant) {
      if (entity.spawner === mod) this.forget(uid);
    }
  }

  /** Drops the entity if it is dormant. */
  forget(uid: number): void {
    if (this.dormant.delete(uid)) this.rewrite(uid);
  }

  /** Has the entity's page written in full. That drops the entity, unless it is in the world or dormant. */
  rewrite(uid: number): void {
    this.#changed.add(pageOf(uid));
  }

  write(changes: RecordChange[]): void {
    const changed = this.#changed;
    this.#changed = new Set();
    for (const page of changed) this.#writePage(page, true, changes);
    for (const page of this.#moves.write(this.#host.world.table, changed, changes))
      this.#writePage(page, false, changes);
  }

  #writePage(page: number, withDetails: boolean, changes: RecordChange[]): void {
    const { table } = this.#host.world;
    const entities: SavedEntity[] = [];
    const motions: SavedMotion[] = [];
    const transforms = new Float64Array(PAGE_UIDS * TRANSFORM_SIZE);
    const slots: number[] = [];
    for (let uid = page * PAGE_UIDS; uid < (page + 1) * PAGE_UIDS; uid++) {
      const dormant = this.dormant.size > 0 ? this.dormant.get(uid) : undefined;
      const slot = table.slotOf(uid) ?? -1;
      if (!dormant && slot < 0) {
        this.leftovers.delete(uid);
        continue;
      }
      const at = slots.length * TRANSFORM_SIZE;
      slots.push(dormant ? -1 : slot);
      if (dormant) transforms.set(dormant.transform, at);
      else {
        // A subarray for each entity would cost more than this loop.
        for (let part = 0; part < TRANSFORM_SIZE; part++)
          transforms[at + part] = table.transforms[slot * TRANSFORM_SIZE + part] as number;
      }
      const motion = dormant ? dormant.motion : this.#motionAt(slot);
      if (motion) motions.push(motion);
      if (withDetails) entities.push(dormant?.entity ?? this.#entityAt(slot));
      // Releasing a dead entity marks no change, so its page is marked now for the next checkpoint.
      if (!dormant && !table.isAlive(slot)) this.#changed.add(page);
    }
    const key = String(page);
    const count = slots.length;
    this.#moves.written(page, count > 0 && motions.length === 0 ? slots : null);
    if (withDetails) changes.push(["entities", key, count > 0 ? encodeJson(entities) : null]);
    changes.push([
      "transforms",
      key,
      count > 0 ? new Uint8Array(transforms.buffer, 0, count * TRANSFORM_SIZE * 8) : null,
    ]);
    if (withDetails || motions.length > 0)
      changes.push(["motion", key, motions.length > 0 ? encodeJson(motions) : null]);
  }

  #snapshotAt(slot: number): EntitySnapshot {
    const transform = this.#host.world.table.transform(slot).slice();
    return { entity: this.#entityAt(slot), transform, motion: this.#motionAt(slot) };
  }

  #entityAt(slot: number): SavedEntity {
    const host = this.#host;
    const { table, workload, observers } = host.world;
    const uid = table.uid(slot);
    workload.add(table.payer(slot), COST.savedEntity);
    for (const observer of observers) observer.saved?.(slot);
    const left = this.leftovers.get(uid);
    const index = table.parts[slot] && host.registry.partsOf(table.archetypes[slot] as number);
    const parts = [
      ...[...(table.parts[slot] ?? [])].map(([node, fields]) => [index?.pathOf(node) ?? "", fields] as const),
      ...(left?.parts ?? []),
    ];
    const notes = [...(left?.notes ?? [])];
    for (const mod of host.entityData.modsOf(slot)) {
      const entry = mod.memory.entityData.get(slot);
      if (entry) notes.push([mod.id, entry]);
      if (entry?.data) workload.add(mod.index, entry.data.length * COST.savedByte);
    }
    const { origin, components } = table.read(slot);
    const identity = { uid, archetype: table.archetype(slot).name, spawner: host.mods[table.owner(slot)]?.id ?? null };
    if (origin) {
      const fields = { origin, ...(components && { components }) };
      return { ...identity, dead: true, ...(table.isAlive(slot) && { ambient: true }), fields, notes };
    }
    return {
      ...identity,
      ...(!table.isAlive(slot) && { dead: true }),
      ...(table.has(slot, Flag.moved) && { moved: true }),
      ...(table.has(slot, Flag.worn) && { worn: true }),
      ...(table.fields[slot] && { fields: table.changedFields(slot) }),
      ...(parts.length > 0 && { parts }),
      ...(notes.length > 0 && { notes }),
    };
  }

  #motionAt(slot: number): SavedMotion | undefined {
    const { table, colliders } = this.#host.world;
    if (table.archetype(slot).body !== "dynamic") return undefined;
    return table.isAlive(slot) && !table.read(slot).attachment
      ? [table.uid(slot), ...colliders.motionOf(slot)]
      : undefined;
  }
}
