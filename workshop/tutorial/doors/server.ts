import { Entity, type InteractEvent, state, timers } from "modyard/sdk";

declare module "modyard/sdk" {
  interface State {
    doorOpen?: boolean;
  }
}

const OPEN_YAW = -1.7;
const RADIANS_PER_SECOND = 2.5;
const TICK = 1 / 60;

export function on_start(): void {
  Entity.ensure("door", "door", { position: [-6, 0, 10] });
  Entity.ensure("button", "button", { position: [-4, 0, 8], label: "Door" });
  timers.every("swing", TICK);
}

export function on_interact({ player, entity }: InteractEvent): void {
  state.doorOpen = !state.doorOpen;
  entity.part("knob").color = state.doorOpen ? "#4cd964" : null;
  player.say(state.doorOpen ? "The door swings open." : "The door swings shut.");
  timers.every("swing", TICK);
}

// The leaf's origin is on its hinge, and its collider turns with it. Unlike on_tick, a timer can stop, so a still door is free.
export function on_timer(): void {
  const leaf = Entity.byId("door")?.part("leaf");
  const left = leaf ? (state.doorOpen ? OPEN_YAW : 0) - leaf.yaw : 0;
  const most = RADIANS_PER_SECOND * TICK;
  if (leaf && Math.abs(left) > 1e-6) leaf.yaw += Math.max(-most, Math.min(most, left));
  else timers.cancel("swing");
}
