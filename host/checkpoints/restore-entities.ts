import type { Attachment, Fields, PartFields } from "../../sdk/fields.ts";
import { familyName } from "../content/props.ts";
import { UNSEEN } from "../sandbox/event-router.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import { Flag, HOST } from "../world/entity-table.ts";
import type { EntityPages } from "./entity-pages.ts";
import { type EntitySnapshot, type RecordsByKind, readPages } from "./records.ts";
import type { SavedEntity } from "./saved-forms.ts";

/** The slots of entities that need more work once players and inboxes are restored. */
interface RestoredSlots {
  /** Creatures, and entities whose mod has stopped. They are despawned, but stay readable for their last events. */
  readonly departed: number[];
  /** Entities whose mod was absent at the checkpoint, and runs again. */
  readonly returned: number[];
  readonly bodies: number[];
}

/**
 * Restores the entities whose mod runs and whose archetype exists. The others stay dormant until both are back. `ran` has
 * the ids of the mods that were running at the checkpoint.
 */
export function restoreEntities(
  host: ModHost,
  pages: EntityPages,
  records: RecordsByKind,
  ran: ReadonlySet<string>,
): RestoredSlots {
  const { world, registry } = host;
  const restored: [slot: number, saved: EntitySnapshot][] = [];
  const slots: RestoredSlots = { departed: [], returned: [], bodies: [] };
  for (const saved of readPages(records)) {
    const { entity } = saved;
    // A prop that is no longer in the map is restored with its family's archetype, and then despawned as usual.
    const archetype = registry.indexOf(entity.archetype) ?? registry.indexOf(familyName(entity.archetype));
    const spawner = entity.spawner === null ? undefined : host.named(entity.spawner);
    const runs = entity.spawner === null || spawner?.running === true;
    const wasThere = entity.spawner === null || ran.has(entity.spawner);
    if (entity.fields?.origin) pages.rewrite(entity.uid);
    else if (archetype === undefined || !runs) pages.dormant.set(entity.uid, saved);
    if (archetype === undefined || !(runs || wasThere)) continue;
    const slot = world.spawn(archetype, spawner?.index ?? HOST, saved.transform, 0, entity.uid);
    world.table.setFlag(slot, Flag.moved, entity.moved === true);
    restoreDetails(host, pages, slot, entity);
    if (runs) restored.push([slot, saved]);
    else world.despawn(slot, UNSEEN);
    if (entity.ambient) slots.departed.push(slot);
    if (entity.dead) continue;
    if (!runs) slots.departed.push(slot);
    else if (entity.worn) slots.bodies.push(slot);
    else if (!wasThere) slots.returned.push(slot);
  }
  for (const [slot, { entity }] of restored) {
    const attachment = entity.fields?.attachment as Attachment | undefined;
    if (entity.dead) world.despawn(slot, UNSEEN);
    else if (attachment && world.attachments.allows(slot, attachment.to))
      world.setField(slot, "attachment", attachment, HOST);
  }
  world.colliders.sync();
  for (const [slot, { motion }] of restored) if (motion) world.colliders.setMotion(slot, [motion[1], motion[2]]);
  dropOlderDuplicateIds(host);
  return slots;
}

export function restoreDetails(
  host: ModHost,
  pages: EntityPages,
  slot: number,
  { uid, fields, parts, notes }: Pick<SavedEntity, "uid" | "fields" | "parts" | "notes">,
): void {
  const { world } = host;
  for (const [name, value] of Object.entries(fields ?? {})) {
    if (name !== "attachment") world.setField(slot, name as keyof Fields, value, HOST);
  }
  const index = parts && host.registry.partsOf(world.table.archetypes[slot] as number);
  const strayParts = (parts ?? []).filter(([path, changed]) => {
    const node = index?.resolve(path);
    if (typeof node !== "number" || node < 0) return true;
    for (const [name, value] of Object.entries(changed))
      world.setPart(slot, node, name as keyof PartFields, value, HOST);
    return false;
  });
  const strayData = (notes ?? []).filter(([id, entry]) => {
    const mod = host.named(id);
    if (mod?.running) host.entityData.set(mod, slot, entry);
    return !mod?.running;
  });
  if (strayParts.length + strayData.length > 0) pages.leftovers.set(uid, { parts: strayParts, notes: strayData });
}

/** While an entity was dormant, its mod may have given its id to another entity. The newer one keeps the id. */
function dropOlderDuplicateIds(host: ModHost): void {
  for (const mod of host.mods) {
    const holders = new Map<string, number>();
    for (const [slot, { id }] of [...mod.memory.entityData]) {
      if (id === "" || !host.world.table.isAlive(slot)) continue;
      const older = holders.get(id);
      if (older !== undefined) host.entityData.set(mod, older, { id: "" });
      holders.set(id, slot);
    }
  }
}
