import { Wrote } from "../../../sdk/abi.ts";
import { rotationOfYaw } from "../../../sdk/vectors.ts";
import { decodeJson, encodeJson } from "../../checkpoints/records.ts";
import { familyName, type MapProp } from "../../content/props.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import { HOST } from "../../world/entity-table.ts";
import type { SystemContext } from "../system.ts";
import type { SavedProp } from "./saved-forms.ts";

/**
 * Updates the world from the map's props, before any mod starts. A prop whose entry in the map is unchanged keeps what
 * happened to it in play. One whose entry is new, moved, removed or of another kind follows the file. Returns the "props"
 * record, if it has changed.
 */
export function spawnProps({ host, pages, records, reset }: SystemContext): Uint8Array | undefined {
  const { world } = host;
  const { map } = host.context.content;
  const spawner = host.named(map.name.split("/")[0] ?? "");
  const record = records("props").get("");
  if (!spawner?.running || map.ground.kind === "levels" || (map.props.length === 0 && !record)) return undefined;
  const saved = record && !reset.includes(spawner.id) ? decodeJson<SavedProp[]>(record) : [];
  const earlier = new Map(saved.map((entry) => [entry[0], entry]));
  const giveId = idGiver(host);

  const remove = ([, uid]: SavedProp): void => {
    const slot = world.table.liveSlotOf(uid);
    if (slot !== undefined) world.despawn(slot, HOST);
    pages.forget(uid);
  };

  const placed = map.props.map((prop): SavedProp => {
    const kind = familyName(world.archetypes[prop.archetype]?.name ?? "");
    const pose = [...prop.position, prop.yaw, ...prop.scale].join();
    const before = earlier.get(prop.key);
    earlier.delete(prop.key);
    if (before?.[2] === kind) {
      const [, uid, , poseBefore] = before;
      const slot = world.table.liveSlotOf(uid);
      if (slot !== undefined) {
        if (pose !== poseBefore) move(host, slot, prop);
        // A mod that is new to the world, or has been reset, has no ids yet.
        for (const mod of ownerAndDeclarer(spawner, slot)) if (mod.memory.version === null) giveId(mod, slot, prop.key);
      }
      if (slot !== undefined || pose === poseBefore) return [prop.key, uid, kind, pose];
    }
    if (before) remove(before);
    const slot = spawn(host, spawner, prop);
    for (const mod of ownerAndDeclarer(spawner, slot)) giveId(mod, slot, prop.key);
    return [prop.key, world.table.uid(slot), kind, pose];
  });
  for (const entry of earlier.values()) remove(entry);

  const bytes = encodeJson(placed);
  return record && Buffer.compare(bytes, record) === 0 ? undefined : bytes;
}

function transformOf({ position, yaw, scale }: MapProp): number[] {
  return [...position, ...rotationOfYaw(yaw), ...scale];
}

function spawn(host: ModHost, spawner: HostedMod, prop: MapProp): number {
  const { world } = host;
  const slot = world.spawn(prop.archetype, spawner.index, transformOf(prop), 0);
  host.events.sendHostSpawnEvent(
    slot,
    host.events.declarersOf(slot).filter((mod) => mod !== spawner),
  );
  return slot;
}

function move({ world }: ModHost, slot: number, prop: MapProp): void {
  world.setField(slot, "attachment", null, HOST);
  world.setField(slot, "journey", null, HOST);
  world.table.transform(slot).set(transformOf(prop));
  world.moved(slot, Wrote.position | Wrote.rotation | Wrote.scale, HOST);
}

/** The mods that know a prop by its key: the map's mod, and the mod that declares its kind. */
function ownerAndDeclarer(spawner: HostedMod, slot: number): HostedMod[] {
  const declarer = spawner.host.named(spawner.world.table.archetype(slot).mod);
  return declarer?.running && declarer !== spawner ? [spawner, declarer] : [spawner];
}

/** Returns a function that gives a prop its id. If the mod has given that id to another entity, the prop takes it. */
function idGiver({ world: { table }, entityData }: ModHost): (mod: HostedMod, slot: number, id: string) => void {
  const holdersByMod = new Map<HostedMod, Map<string, number>>();
  return (mod, slot, id) => {
    const live = () => [...mod.memory.entityData].filter(([held]) => table.isAlive(held));
    const holders = getOrCreate(holdersByMod, mod, () => new Map(live().map(([held, entry]) => [entry.id, held])));
    const holder = holders.get(id);
    if (holder === slot) return;
    if (holder !== undefined && table.isAlive(holder)) entityData.set(mod, holder, { id: "" });
    entityData.set(mod, slot, { id });
  };
}
