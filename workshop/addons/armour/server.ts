import type { AfterEvent, BeforeEvent, PlayerEvent, SignalEvent } from "modyard/sdk";
import { mods, Player, settings } from "modyard/sdk";

// Every add-on sells in the same shop, so the id includes this mod's.
const ITEM = "addons:armour/armour";

export function on_before(event: BeforeEvent) {
  const player = Player.byId(event.data.player);
  if (!player) return;
  if (event.name === "games:survival/event/shop" && bitesLeft(player) < settings.bites) {
    event.data.items.push({ id: ITEM, label: "Armour", price: Math.round(settings.price) });
  } else if (event.name === "games:survival/event/damage" && bitesLeft(player) > 0) {
    event.data.amount *= 1 - settings.absorbs;
  }
}

// Armour changes here, because on_before may not write, and a later hook may still deny the event.
export function on_after(event: AfterEvent) {
  const player = Player.byId(event.data.player);
  if (!player || !event.allowed) return;
  if (event.name === "games:survival/event/purchase" && event.data.item === ITEM) {
    setArmour(player, settings.bites);
  } else if (event.name === "games:survival/event/damage" && bitesLeft(player) > 0) {
    setArmour(player, bitesLeft(player) - 1);
    if (bitesLeft(player) === 0) player.say("Your armour has worn out.");
  }
}

export function on_signal({ from, name }: SignalEvent<"games:survival">) {
  if (from === "games:survival" && name === "stage") for (const player of Player.all()) showArmour(player);
}

export function on_start() {
  for (const player of Player.all()) showArmour(player);
}

export function on_join({ player }: PlayerEvent) {
  showArmour(player);
}

// Armour from an earlier game does not count, even if its player was away when that game ended.
function bitesLeft(player: Player): number {
  const armour = player.get("armour");
  return armour?.game === currentGame() ? armour.bites : 0;
}

function currentGame(): number {
  return mods.read("games:survival")?.game ?? 0;
}

function setArmour(player: Player, bites: number) {
  if (bites > 0) player.set("armour", { bites, game: currentGame() });
  else player.remove("armour");
  showArmour(player);
}

function showArmour(player: Player) {
  const bites = bitesLeft(player);
  if (bites === 0) return player.hide("armour");
  const bar = { bar: Math.min(1, bites / settings.bites), label: `Armour: ${bites}`, color: "#8fb4d9" };
  player.showHud("armour", { anchor: "bottom-right", items: [bar] });
}
