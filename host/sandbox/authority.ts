import { HOST } from "../world/entity-table.ts";
import type { WorldPlayer } from "../world/player.ts";
import type { HostedMod } from "./hosted-mod.ts";

/** A mod changes what it spawned and instances of its own archetypes or their extensions, and what it is granted. */
export function mayChange(mod: HostedMod, slot: number): boolean {
  const { table } = mod.world;
  const owner = table.owner(slot);
  if (owner === mod.index || declares(mod, slot)) return true;
  const ownerId = owner === HOST ? null : mod.host.at(owner).id;
  return ownerId !== null && mod.grants.some(({ changeEntitiesOf: ids }) => ids.includes("*") || ids.includes(ownerId));
}

export function maySpawn(mod: HostedMod, declarer: string): boolean {
  return declarer === mod.id || mod.definition.dependencies.includes(declarer);
}

/** Whether the mod may move the player even without an event that the player caused. */
export function mayAlwaysMove(mod: HostedMod, player: WorldPlayer): boolean {
  if (mod.id === mod.host.context.content.gamemode || mod.grants.some((grant) => grant.movePlayers)) return true;
  const { table, contacts } = mod.world;
  for (const slot of contacts.touchedBy(player)) {
    if (table.owner(slot) === mod.index || declares(mod, slot)) return true;
  }
  return false;
}

function declares(mod: HostedMod, slot: number): boolean {
  return mod.host.events.declarersOf(slot).includes(mod);
}
