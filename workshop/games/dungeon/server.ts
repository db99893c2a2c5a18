import { type Entity, type InteractEvent, type Player, type PlayerEvent, say, state, vec } from "modyard/sdk";
import "./brazier.ts";

declare module "modyard/sdk" {
  interface State {
    gold?: number;
    /** The ids of the gates whose keys have been found. */
    keys?: string[];
    /** The gate itself may be in a room that is not loaded. */
    opened?: boolean;
  }
  interface EntityData {
    /** These two are a chest's fields in the editor. `keyTo` refers to a gate, and so is that gate's id. */
    gold?: number;
    keyTo?: string | null;
    open?: boolean;
  }
}

const LID_OPEN = -1.9;

export function on_join({ player }: PlayerEvent): void {
  if (state.opened) player.say("The vault stands open.");
  else if (state.keys) player.say("The key to the vault has been found.");
  else player.say("The vault is locked. Its key lies in one of the chests.");
}

// Nothing here saves anything: what is done to an object lasts, whether or not its room is loaded.
export function on_interact({ player, entity }: InteractEvent): void {
  if (entity.data.open) return;
  if (entity.is("chest")) openChest(player, entity);
  else if (state.keys?.includes(entity.id)) {
    entity.data.open = state.opened = true;
    entity.moveTo(vec.add(entity.position, [0, 2.4, 0]), { speed: 2 });
    say(`${player.name} has opened the vault.`);
  } else player.say("It is locked.");
}

function openChest(player: Player, chest: Entity<"chest">): void {
  const { gold = 0, keyTo } = chest.data;
  chest.data.open = true;
  chest.part("lid").rotation = [Math.sin(LID_OPEN / 2), 0, 0, Math.cos(LID_OPEN / 2)];
  state.gold = (state.gold ?? 0) + gold;
  if (keyTo) state.keys = [...(state.keys ?? []), keyTo];
  say(`${player.name} finds ${keyTo ? "the key" : `${gold} gold, which makes ${state.gold}`}.`);
}
