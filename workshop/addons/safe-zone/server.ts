import { aroundFire, FIRE } from "games:survival";
import { type AfterEvent, type BeforeEvent, Entity, mods, Player, settings } from "modyard/sdk";

const MARKERS = 40;

export function on_start() {
  for (let index = 0; index < MARKERS; index++) {
    Entity.ensure(`marker/${index}`, "marker", { position: aroundFire(index / MARKERS, settings.radius) });
  }
}

// Bites and strikes are both denied, so that a wave cannot be beaten from inside the ring.
export function on_before({ data, deny }: BeforeEvent) {
  const player = Player.byId(data.player ?? "");
  if (player && isInside(player)) deny("The player is in the safe zone");
}

export function on_after({ name, data, deniedBy }: AfterEvent) {
  if (name === "games:survival/event/hit" && deniedBy === mods.self) {
    Player.byId(data.player ?? "")?.say("Leave the ring to strike.");
  }
}

// Height is ignored, so that a jump does not leave the ring.
function isInside({ position: [x, , z] }: Player): boolean {
  return Math.hypot(x - FIRE[0], z - FIRE[2]) <= settings.radius;
}
