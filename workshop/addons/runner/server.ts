import { besideGrave } from "games:survival";
import { type AfterEvent, Entity, settings } from "modyard/sdk";

// The game drives whatever extends its zombie, so a runner only has to be spawned.
export function on_after({ allowed, data }: AfterEvent) {
  if (!allowed) return;
  const runners = Math.ceil(data.zombies * settings.per_zombie);
  for (let count = 0; count < runners; count++) Entity.spawn("runner", { position: besideGrave(), scale: 0.8 });
}
