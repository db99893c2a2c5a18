import { Entity, mods, Player, type ReplyEvent, timers, type UiItem, vec } from "modyard/sdk";
import { type Kind, TOWERS, type Tower } from "./weapons.ts";

const BANK = "games:coins";
const MAX_LEVEL = 3;
/** In metres. A shop closes when its player is further than this from the plot. */
const SHOP_REACH = 6;

/** What a plot keeps in its `data` while the bank has yet to answer. Meanwhile nobody can buy there. */
type Plot = { order?: Tower & { request: number } };

/** A player has one shop open at most. The ring that shows the tower's range remembers which. */
export function openShop(player: Player, plot: Entity): void {
  if (shopOf(player)?.id !== plot.id) closeShop(player);
  showShop(player, plot);
  timers.every("shops", 0.25);
}

/** Closes the shops that players have walked away from, and keeps the others' prices and purses current. */
export function updateShops(): void {
  for (const player of Player.all()) {
    const plot = shopOf(player);
    if (plot && vec.distance(player.position, plot.position) > SHOP_REACH) closeShop(player);
    else if (plot) showShop(player, plot);
  }
  if (Entity.find("range").length === 0) timers.cancel("shops");
}

function shopOf(player: Player): Entity | undefined {
  const { plot } = (Entity.byId(`range/${player.id}`)?.data ?? {}) as { plot?: string };
  return plot === undefined ? undefined : Entity.byId(plot);
}

/** The panel has the plot's id, so that a click says which plot it is about. */
function showShop(player: Player, plot: Entity): void {
  const balance = mods.read(BANK)?.[player.id] ?? 0;
  const items = offers(plot).map((offer): UiItem => {
    const { name, blurb } = TOWERS[offer.kind];
    const about: UiItem[] = [
      { text: `${name}, level ${offer.level}`, size: "large" },
      { text: blurb, size: "small" },
    ];
    const price = priceOf(offer);
    return {
      row: [
        { column: about },
        { button: `${offer.kind}/${offer.level}`, label: `${price} coins`, disabled: price > balance },
      ],
    };
  });
  if (items.length === 0) items.push({ text: "This tower is as strong as they come." });
  player.showPanel(plot.id, { title: `You have ${balance} coins`, items });

  const { range } = TOWERS[(towerOn(plot)?.data as Tower | undefined)?.kind ?? "archer"];
  const ring = { position: plot.position, scale: [range, 1, range], visibleTo: [player] } as const;
  Entity.ensure(`range/${player.id}`, "range", ring).data = { plot: plot.id };
}

export function closeShop(player: Player): void {
  const plot = shopOf(player);
  if (plot && player.connected) player.hide(plot.id);
  Entity.byId(`range/${player.id}`)?.despawn();
}

/** Only ever called for the player's own click, so nobody spends another's coins. Nothing is built until `settle`. */
export function order(player: Player, plot: Entity, button: string): void {
  // The button names the level too: a panel that has gone stale must not buy a dearer tower than it shows.
  const offer = offers(plot).find(({ kind, level }) => button === `${kind}/${level}`);
  const data = plot.data as Plot;
  if (!offer || data.order) player.say("Somebody was quicker.");
  else data.order = { ...offer, request: mods.request(BANK, "charge", { player: player.id, amount: priceOf(offer) }) };
}

/** Every request gets one reply, whatever has become of the bank, so no plot stays reserved. */
export function settle(reply: ReplyEvent): void {
  if (reply.name !== "charge") return;
  const plot = Entity.find("plot").find(({ data }) => (data as Plot).order?.request === reply.request);
  const ordered = (plot?.data as Plot | undefined)?.order;
  if (plot) plot.data = {};

  if (!reply.ok) reply.player?.say("The bank is closed, so nothing was built.");
  else if (reply.value === "too-poor") reply.player?.say("You cannot afford that.");
  else if (reply.value !== "done") reply.player?.say(`The bank refused (${reply.value}).`);
  else if (plot && ordered) build(plot, ordered);
  // The player has paid for a game that has been cleared away since.
  else pay(reply.data.player, reply.data.amount);
}

export function pay(player: string, amount: number): void {
  if (amount > 0) mods.request(BANK, "pay", { player, amount });
}

/** Purses outlast a game, so this keeps a player who has lost everything from being stuck. */
export function topUp(player: Player, least: number): void {
  pay(player.id, least - (mods.read(BANK)?.[player.id] ?? least));
}

function offers(plot: Entity): Tower[] {
  const built = towerOn(plot)?.data as Tower | undefined;
  if (!built) return (Object.keys(TOWERS) as Kind[]).map((kind) => ({ kind, level: 1 }));
  return built.level < MAX_LEVEL ? [{ kind: built.kind, level: built.level + 1 }] : [];
}

function priceOf({ kind, level }: Tower): number {
  return TOWERS[kind].price * level;
}

function towerOn(plot: Entity): Entity | undefined {
  return Entity.byId(`tower/${plot.id}`);
}

function build(plot: Entity, { kind, level }: Tower): void {
  Entity.ensure(`tower/${plot.id}`, kind, { position: plot.position, label: "★".repeat(level) }).data = { kind, level };
}
