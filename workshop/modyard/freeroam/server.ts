import { Entity, Player, type PlayerEvent } from "modyard/sdk";

const SUITS = ["#ef5350", "#ffa726", "#ffd54f", "#66bb6a", "#26c6da", "#42a5f5", "#9575cd", "#f06292"];

export function on_join({ player }: PlayerEvent): void {
  const color = chooseSuit(player);
  const body = Entity.ensure(`player/${player.id}`, "body", { position: player.position });
  body.part("suit").color = color;
  player.body = body;
  player.color = color;
}

/** Picks a suit from the player's id, so that it is the same on every visit, unless a namesake is wearing it. */
function chooseSuit({ id, name }: Player): string | null {
  const worn = Player.all().flatMap((other) => (other.name === name && other.id !== id ? other.color : []));
  const first = Number.parseInt(id.slice(0, 4), 16) % SUITS.length;
  // With every suit taken, null leaves it to the page, which has a colour for everyone.
  return [...SUITS.slice(first), ...SUITS.slice(0, first)].find((suit) => !worn.includes(suit)) ?? null;
}
