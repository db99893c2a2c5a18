import { type ContactEvent, Entity } from "modyard/sdk";

declare module "modyard/sdk" {
  interface EntityData {
    visitors?: number;
  }
}

export function on_start(): void {
  show(Entity.ensure("lounge", "zone", { position: [7, 1.5, 9] }));
}

export function on_contact({ entity, other, edge }: ContactEvent): void {
  if (other.kind !== "player") return;
  entity.data.visitors = (entity.data.visitors ?? 0) + (edge === "started" ? 1 : -1);
  other.player.say(edge === "started" ? "You entered the zone." : "You left the zone.");
  show(entity);
}

function show(zone: Entity): void {
  const { visitors = 0 } = zone.data;
  zone.color = visitors > 0 ? "#66dd6a40" : null;
  zone.label = visitors > 0 ? `${visitors} inside` : "Step inside";
}
