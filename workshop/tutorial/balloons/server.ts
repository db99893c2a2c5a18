import { Entity, type InteractEvent, type TimerEvent, timers, type Vec3 } from "modyard/sdk";

const BALLOONS: Record<string, { position: Vec3; color: string }> = {
  red: { position: [0, 1.5, 5], color: "#e5322d" },
  blue: { position: [-1.6, 1.9, 6], color: "#2f7de1" },
  gold: { position: [1.5, 1.75, 6.4], color: "#f7b52b" },
};

export function init(): void {
  for (const id of Object.keys(BALLOONS)) inflate(id);
}

export function on_interact({ player, entity, target }: InteractEvent): void {
  entity.despawn();
  // A balloon that another mod spawned has no id here, and is not ours to bring back.
  player.say(target === "" ? "Pop!" : `Pop! You burst the ${target} balloon.`);
  if (target !== "") timers.after(target, 20);
}

export function on_timer({ name }: TimerEvent): void {
  inflate(name);
}

function inflate(id: string): void {
  const balloon = Entity.ensure(id, "balloon", BALLOONS[id]);
  balloon.part("cap").color = "#ffffff";
  balloon.part("string").color = "#f4f1ea";
}
