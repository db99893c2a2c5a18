import { Entity, type PlayerEvent } from "modyard/sdk";

const SUITS = ["#ef5350", "#ffa726", "#ffd54f", "#66bb6a", "#26c6da", "#42a5f5", "#9575cd", "#f06292"];

export function on_join({ player }: PlayerEvent): void {
  // From her id, so that she has the same colour on every visit.
  const color = SUITS[Number.parseInt(player.id.slice(0, 4), 16) % SUITS.length] ?? null;
  const body = Entity.ensure(`player/${player.id}`, "body", { position: player.position });
  body.part("suit").color = color;
  player.body = body;
  player.color = color;
}
