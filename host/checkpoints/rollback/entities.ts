import type { GuestEvent } from "../../../sdk/abi.ts";
import { familyName } from "../../content/props.ts";
import { addTo } from "../../formats/multimap.ts";
import { type EntitySnapshot, modOf } from "../records.ts";
import type { SavedEntity, SavedInbox, SavedMod, SavedWorld } from "../saved-forms.ts";
import { EMPTY_INBOX, withEvents } from "./inboxes.ts";
import type { ModRollback, RollbackRules } from "./rules.ts";

/**
 * Takes back a mod's own entities, and its share in all others. Then queues `on_spawn` and `on_despawn` for each mod that
 * would otherwise be wrong about what exists. The next start drops attachments, seats and targets whose entity is gone.
 */
export function takeBackEntities(rollback: ModRollback, features: readonly RollbackRules[]): void {
  const { mod, now, then } = rollback;
  const placed = new Set(features.flatMap((rules) => [now, then].flatMap((state) => rules.placedUids?.(state) ?? [])));
  const sharedFields = features.flatMap((rules) => rules.sharedFields ?? []);
  const news = new Map<string, GuestEvent[]>();

  function merge(present: EntitySnapshot, earlier: EntitySnapshot | undefined): EntitySnapshot {
    const { uid, spawner, fields = {}, notes = [] } = present.entity;
    // The id and data of a placed entity come from its map, and no hook would give them again.
    const noted = earlier?.entity.notes ?? (placed.has(uid) && !earlier ? notes : []);
    const mended = rollback.takeBackFields(fields, earlier && (earlier.entity.fields ?? {}));
    const base = spawner === mod && earlier ? earlier : present;
    const own = Object.entries(base.entity.fields ?? {}).filter(
      ([name]) => !sharedFields.some((each) => each === name),
    );
    const shared = sharedFields.flatMap((name) => (mended[name] == null ? [] : [[name, mended[name]] as const]));
    const entity: SavedEntity = {
      ...base.entity,
      fields: Object.fromEntries([...own, ...shared]),
      notes: [...notes.filter(([id]) => id !== mod), ...noted.filter(([id]) => id === mod)],
    };
    return { ...base, entity };
  }

  for (const uid of new Set([...then.entities.keys(), ...now.entities.keys()])) {
    const [present, earlier] = [now.entities.get(uid), then.entities.get(uid)];
    const known = (present ?? earlier) as EntitySnapshot;
    const source = known.entity.spawner === mod ? earlier : present;
    const result = source && present ? merge(present, earlier) : source;
    // A creature is saved as dead, because no start restores it.
    const exists = isInWorld(result?.entity, now.world) && !result?.entity.dead;
    let isNamed = false;
    for (const id of modsConcernedBy(known.entity, now.world)) {
      const knew = id === mod ? isInWorld(earlier?.entity, then.world) : isInWorld(present?.entity, now.world);
      // A start does the same for a mod's entities when it finds the mod stopped, or back.
      if (knew === exists || (id === known.entity.spawner && !known.entity.fields?.origin)) continue;
      addTo(news, id, exists ? ["spawn", uid, placed.has(uid) ? null : known.entity.spawner] : ["despawn", uid, null]);
      isNamed = true;
    }
    // What is gone stays readable while an event may name it.
    const kept = result ?? (isNamed || present?.entity.dead || earlier?.entity.dead ? known : undefined);
    if (kept) {
      const { ambient: _, ...entity } = kept.entity;
      now.entities.set(uid, { ...kept, entity: result ? entity : { ...entity, dead: true } });
    } else now.entities.delete(uid);
  }
  for (const [id, events] of news) {
    // A mod with no script never reads its inbox.
    if (now.get<SavedMod>("mod", id)?.version != null)
      now.set("inbox", id, withEvents(now.get<SavedInbox>("inbox", id) ?? EMPTY_INBOX, events));
  }
}

/** False for a dormant entity, and for one that was despawned. */
function isInWorld(entity: SavedEntity | undefined, { running }: SavedWorld): boolean {
  if (!entity || (entity.dead && !entity.ambient)) return false;
  return entity.spawner === null || running.includes(entity.spawner);
}

/** The mods that hear of the entity: its spawner, and those that declare its archetype or one that it extends. */
function modsConcernedBy({ archetype, spawner }: SavedEntity, { bases }: SavedWorld): Set<string> {
  return new Set([modOf(archetype), ...(bases?.[familyName(archetype)] ?? []), ...(spawner === null ? [] : [spawner])]);
}
