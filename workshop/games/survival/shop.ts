import { events, Player, type UiItem, vec } from "modyard/sdk";
import { heal } from "./combat.ts";
import { type ShopItem, STALL } from "./lib.ts";

/** In metres. */
const SHOP_REACH = 6;
const MAX_ITEMS = 20;
const WHETSTONE_DAMAGE = 10;
const STOCK: ShopItem[] = [
  { id: "bandage", label: "Bandage: back to full health", price: 15 },
  { id: "whetstone", label: `Whetstone: ${WHETSTONE_DAMAGE} more damage`, price: 30 },
];

export function showShop(player: Player): void {
  const coins = player.get("fighter")?.coins ?? 0;
  const items = itemsFor(player).map(
    ({ id, label, price }): UiItem => ({
      row: [{ text: label }, { button: id, label: `${price} coins`, disabled: price > coins }],
    }),
  );
  if (items.length === 0) items.push({ text: "The shop is closed." });
  player.showPanel("shop", { title: `You have ${coins} coins`, items });
}

export function closeFarShops(): void {
  for (const player of Player.all()) if (vec.distance(player.position, STALL) > SHOP_REACH) player.hide("shop");
}

export function buy(player: Player, id: string): void {
  const item = itemsFor(player).find((each) => each.id === id);
  const { coins = 0, damage = 0 } = player.get("fighter") ?? {};
  if (!item || item.price > coins) return;
  const outcome = events.propose("purchase", { player: player.id, item: id, price: item.price });
  if (!outcome.allowed) {
    player.say(outcome.reason || "That is not for sale now.");
    return;
  }
  player.set("fighter", { coins: coins - item.price });
  if (id === "bandage") heal(player);
  if (id === "whetstone") player.set("fighter", { damage: damage + WHETSTONE_DAMAGE });
}

function itemsFor(player: Player): ShopItem[] {
  const { allowed, data } = events.propose("shop", { player: player.id, items: STOCK });
  const valid = allowed ? data.items.filter(isItem) : [];
  if (allowed && valid.length < data.items.length)
    console.warn("An add-on's shop item is left out: each needs an id, a label, and a price in whole coins");
  return [...new Map(valid.map((item) => [item.id, item])).values()].slice(0, MAX_ITEMS);
}

/** The host keeps `items` an array, but a hook can put anything into it. */
function isItem(item: Partial<ShopItem> | null): boolean {
  const isShort = (text: unknown): boolean => typeof text === "string" && text.length > 0 && text.length <= 100;
  return isShort(item?.id) && isShort(item?.label) && Number.isSafeInteger(item?.price) && Number(item?.price) >= 0;
}
